/* Reads a -fail_if rule, and holds a small comparison to it. */
#include "compare/gate.h"
#include "profile/builder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool supply_run(void *context, int side, run_taker *take, void *taker, struct error *err)
{
    (void)context;
    const int64_t value = side == OLD ? 1000 : 2000;
    AUTO_BUILDER struct builder b;
    builder_init(&b);
    builder_column(&b, STR("cpu"), STR("milliseconds"));
    builder_period(&b, STR("cpu"), STR("milliseconds"), 10);
    const struct function function = {.name = builder_string(&b, STR("main.(*T).work"))};
    const struct line line = {.function = builder_function(&b, function)};
    const uint32_t location =
        builder_location(&b, (struct location){.mapping = NO_INDEX}, &line, 1);
    builder_append_sample(&b, &location, 1, 0, &value);
    AUTO_PROFILE struct profile profile = {0};
    return builder_finish(&b, &profile, err) && take(taker, "run", &profile, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct rule rule;
    if (!rule_parse(&rule, (struct str){(const char *)data, size}, &err))
        return 0;
    const struct query query = {0};
    AUTO_COMPARISON struct comparison comparison;
    if (!comparison_init(&comparison, (struct run_supply){supply_run},
                         (struct compare_params){&query, .divide_by = 1}, &err))
        abort();
    AUTO_FREE char *text = str_dup((struct str){(const char *)data, size});
    const string_list rules = {&text, 1};
    AUTO_GATE struct gate gate;
    if (gate_init(&gate, &comparison, &rules, MEASURE_FLAT, &err) &&
        gate.outcomes.items->checked != 1)
        abort();
    return 0;
}
