/* The shell's grammar and completion, and quoting: a quoted name must match that name. */
#include "shell/complete.h"
#include "shell/syntax.h"
#include "util/pattern.h"
#include "util/quote.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input doubles as a function's name and a label's value. */
static void fill(struct profile *profile, struct str text)
{
    struct pool *strings = &profile->strings;
    const string_id name = pool_intern(strings, text);
    vec_push(&profile->columns, (struct column){pool_intern(strings, STR("cpu")),
                                                pool_intern(strings, STR("nanoseconds")), 1});
    vec_push(&profile->functions, (struct function){name});
    vec_push(&profile->functions, (struct function){pool_intern(strings, STR("main.(*T).f"))});
    vec_push(&profile->labels, (struct label){pool_intern(strings, STR("route")), name});
}

static void check_quoting(const struct profile *profile, struct str name)
{
    AUTO_OUT struct out quoted = {0};
    pattern_quote(name, &quoted);
    struct str rest = out_contents(&quoted), word;
    struct error err;
    AUTO_PATTERN struct pattern *pattern = pattern_create(rest, &profile->strings, &err);
    next_word(&rest, &word);
    if (rest.len || !pattern || !pattern_matches(pattern, name))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct str line = {size ? (const char *)data : "", size};
    AUTO_PROFILE struct profile profile;
    profile_init(&profile);
    fill(&profile, line);

    AUTO_STATEMENT struct statement statement;
    AUTO_OPTIONS struct options options;
    options_init(&options);
    struct error err;
    if (statement_parse(&statement, line, &profile, &err))
        vec_for_each (setting, &statement.settings)
            if (!option_add(&options, setting->option, str_of(setting->name), setting->value, &err))
                break;

    struct completion completion;
    completion_init(&completion, line, &profile, size % 2);
    if (completion.start > size)
        abort();
    completion_deinit(&completion);
    check_quoting(&profile, str_take(line, 200));
    return 0;
}
