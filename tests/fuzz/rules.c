/* Reads a -fail_if rule, and holds a small comparison to it. */
#include "compare/rules.h"
#include "profile/builder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void make_profile(struct profile *profile, int64_t value)
{
    AUTO_BUILDER struct builder b;
    builder_init(&b);
    builder_column(&b, STR("cpu"), STR("milliseconds"));
    builder_period(&b, STR("cpu"), STR("milliseconds"), 10);
    const struct function function = {.name = builder_string(&b, STR("main.(*T).work"))};
    const struct line line = {.function = builder_function(&b, function)};
    const uint32_t location =
        builder_location(&b, (struct location){.mapping = NO_INDEX}, &line, 1);
    builder_append_sample(&b, &location, 1, 0, &value);
    struct error err;
    if (!builder_finish(&b, profile, &err))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct rule rule;
    if (!rule_parse(&rule, (struct str){(const char *)data, size}, &err))
        return 0;
    AUTO_PROFILE struct profile old = {0}, new = {0};
    make_profile(&old, 1000);
    make_profile(&new, 2000);
    const struct run_source sources[] = {{&old, "old", OLD}, {&new, "new", NEW}};
    const struct query query = {0};
    AUTO_COMPARISON struct comparison comparison;
    if (!comparison_init(&comparison, sources, COUNT_OF(sources),
                         (struct compare_params){&query, .divide_by = 1}, &err))
        abort();
    CLEANUP(outcome_deinit) struct outcome outcome;
    if (outcome_init(&outcome, &comparison, rule, &err) && outcome.checked != 1)
        abort();
    return 0;
}
