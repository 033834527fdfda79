/*
 * Reads any input. One that loads goes on to a few trials, each of which draws a report, its
 * options and a set of runs. The input seeds the draws, so it does the same every time.
 *
 * $FUZZ_FORMAT, such as "folded", names a reader to use whatever the input looks like.
 * $FUZZ_TRIALS asks for more trials, so that a saved input meets every report.
 */
#include "input/input.h"
#include "../unit/check.h"
#include "input/format.h"
#include "load/runs.h"
#include "profile/merge.h"
#include "query/call_tree.h"
#include "web/site.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { USUAL_TRIALS = 3, MOST_RUNS = 6, MOST_SETTINGS = 6 };

#define DRAW(random, array) (array)[random_below(random, COUNT_OF(array))]

struct trial {
    uint64_t *random;
    struct str input;
    const struct report_kind *kind;
    bool keep_times;
    struct options options;
    struct dataset data;
};

/* A recording's binaries are not to be opened, so each address gets a rule that is made up. */
static struct unwind_table *open_rules(const void *context, const struct profile *profile,
                                       const struct mapping *mapping, struct error *err)
{
    (void)context, (void)profile, (void)mapping, (void)err;
    return mem_alloc(1, 1);
}

static struct unwind_value draw_value(uint64_t *random, uint8_t base)
{
    return (struct unwind_value){
        .offset = 8 * (int32_t)random_below(random, 8) - 16,
        .base = random_below(random, 4) ? base : (uint8_t)random_below(random, UNWIND_CFA + 1),
        .is_loaded = (base == UNWIND_CFA) == (random_below(random, 8) != 0),
        .target = (uint8_t)random_below(random, UNWIND_REGISTERS)};
}

static struct unwind_rule *find_rule(struct unwind_table *table, uint64_t address)
{
    enum { X86_64_STACK_POINTER = 7 };
    (void)table;
    if (address % 8 == 7)
        return NULL;
    struct unwind_rule *rule = mem_zeroed(1, sizeof *rule + sizeof *rule->saved);
    rule->cfa = draw_value(&address, X86_64_STACK_POINTER);
    rule->return_address = draw_value(&address, UNWIND_CFA);
    rule->saved[rule->count++] = draw_value(&address, UNWIND_CFA);
    rule->is_outermost = !random_below(&address, 16);
    rule->is_signal = !random_below(&address, 16);
    return rule;
}

static void close_rules(struct unwind_table *table)
{
    free(table);
}

static bool read_input(struct str bytes, const char *name, bool keep_times, struct profile *profile)
{
    static const struct unwind_source rules = {open_rules, find_rule, close_rules};
    struct error err = {0};
    const struct input_options options = {name && *name ? format_find(name, &err) : NULL,
                                          .keep_times = keep_times, .unwind_rules = &rules};
    CHECK(!err.message[0], "%s", err.message);
    const bool ok = input_read(source_from_memory(bytes), options, profile, &err);
    CHECK(ok || err.message[0], "an input was refused without a cause");
    return ok;
}

/* A run is the input with a few bits changed or, if that no longer loads, the input itself. */
static void read_run(struct trial *t, struct profile *profile)
{
    const char *format = getenv("FUZZ_FORMAT");
    AUTO_FREE char *bytes = memcpy(mem_alloc(t->input.len, 1), t->input.ptr, t->input.len);
    for (uint64_t left = t->input.len ? random_below(t->random, 4) : 0; left; left--)
        bytes[random_below(t->random, t->input.len)] ^= (char)(1 << random_below(t->random, 3));
    CHECK(read_input((struct str){bytes, t->input.len}, format, t->keep_times, profile) ||
              read_input(t->input, format, t->keep_times, profile),
          "an input loaded once, but not twice");
    /* These two would look for the source files. */
    if (strcmp(t->kind->name, "summary") == 0 || strcmp(t->kind->name, "list") == 0)
        vec_for_each (function, &profile->functions)
            function->file = 0;
}

static bool load_side(struct trial *t, struct side *side)
{
    const uint64_t count = random_below(t->random, 2) ? 1 : 1 + random_below(t->random, MOST_RUNS);
    struct error err;
    AUTO_MERGER struct merger merger;
    merger_init(&merger);
    while (side->runs.len < count) {
        vec_push(&side->runs, (struct run){mem_printf("run%zu", side->runs.len),
                                           mem_printf("run%zu", side->runs.len), .is_held = true});
        struct run *run = &vec_last(&side->runs);
        read_run(t, &run->profile);
        if (count > 1 && !merger_add(&merger, &run->profile, run->name, MERGE_ADD, &err))
            return false;
    }
    return count == 1 || merger_finish(&merger, &side->sum, &err);
}

static bool load_dataset(struct trial *t)
{
    static const string_list no_sources;
    struct dataset *data = &t->data;
    struct load_options *options = &t->options.load;
    data->plan = (struct load_plan){&no_sources, .options = options, .needs = NEED_ANY_REPORT};
    if (!load_side(t, &data->subject))
        return false;
    profile_init_view(&data->profile, side_sum(&data->subject));
    if (!t->kind->compares && random_below(t->random, 3))
        return true;

    string_list_add(random_below(t->random, 2) ? &options->base : &options->diff_base, "base");
    const enum merge_role role = options->base.len ? MERGE_SUBTRACT : MERGE_SUBTRACT_LABELLED;
    options->normalize = !random_below(t->random, 4);
    AUTO_PROFILE struct profile plus = profile_move(&data->profile);
    struct error err;
    AUTO_MERGER struct merger merger;
    merger_init(&merger);
    return load_side(t, &data->base) &&
           (!options->normalize || profile_normalize(&plus, side_sum(&data->base), &err)) &&
           merger_add(&merger, &plus, "subject", MERGE_ADD, &err) &&
           merger_add(&merger, side_sum(&data->base), "base", role, &err) &&
           merger_finish(&merger, &data->profile, &err);
}

static const char *draw_key(const struct trial *t)
{
    const struct profile *p = &t->data.profile;
    const uint64_t at = random_below(t->random, p->labels.len + 1);
    return at < p->labels.len ? profile_string(p, p->labels.items[at].key).ptr : "source";
}

static const char *draw_pattern(const struct trial *t)
{
    static const char *const patterns[] = {".", "^[a-m]", "[n-z]$", "[0-9]", "main"};
    return DRAW(t->random, patterns);
}

/* The caller frees it. NULL for an option that takes a path, or that only loading reads. */
static char *draw_setting(const struct trial *t, const struct option *option)
{
    static const char *const counts[] = {"0", "1", "2", "3", "50"};
    static const char *const shares[] = {"0.000001", "0.3", "1", "7"};
    static const char *const units[] = {"auto", "ns", "hours", "B", "GB"};
    static const char *const tests[] = {"1:", ":1ms", "1kb:1mb", "^[a-m]"};
    static const char *const stretches[] = {"1ns:", ":1us", "10us:2ms", "1ms:", "20ms:3s"};
    static const char *const rules[] = {"total>1%", "flat>0%", "cum>5ms", "cum:.>1", "flat>1kb"};
    const struct profile *p = &t->data.profile;
    if (option->at_start)
        return NULL;
    if (option->choices) {
        size_t count = 1;
        while (option->choices[count].name)
            count++;
        return mem_strdup(option->choices[random_below(t->random, count)].name);
    }
    switch (option->means) {
    case MEANS_FUNCTIONS:
        return mem_strdup(draw_pattern(t));
    case MEANS_ROW:
        return str_dup(profile_string(
            p, p->functions.len ? p->functions.items[random_below(t->random, p->functions.len)].name
                                : 0));
    case MEANS_LABEL_TEST:
        return mem_strdup(DRAW(t->random, tests));
    case MEANS_LABEL_KEYS:
        return mem_strdup(draw_key(t));
    case MEANS_SAMPLE_TYPE:
        return mem_printf("%d", (int)random_below(t->random, p->columns.len + 1));
    case MEANS_UNIT:
        return mem_strdup(DRAW(t->random, units));
    case MEANS_STRETCH:
        return mem_strdup(DRAW(t->random, stretches));
    case MEANS_RULE:
        return t->kind->compares ? mem_strdup(DRAW(t->random, rules)) : NULL;
    case MEANS_ANYTHING:
        return mem_strdup(option->type == OPTION_BOOL  ? (option->initial ? "false" : "true")
                          : option->type == OPTION_INT ? DRAW(t->random, counts)
                                                       : DRAW(t->random, shares));
    default:
        return NULL;
    }
}

static void apply(struct trial *t, const struct option *option, const char *value)
{
    struct error ignored;
    if (value)
        (void)!option_add(&t->options, option, str_of(option->name), value, &ignored);
}

static void draw_options(struct trial *t)
{
    /* These change the most in a report, so they come up more often. */
    static const char *const weighty[] = {"granularity", "sample_index", "call_tree", "time"};
    for (uint64_t left = random_below(t->random, MOST_SETTINGS); left; left--) {
        const struct option *option = random_below(t->random, 3)
                                          ? &option_table[random_below(t->random, option_count)]
                                          : option_find(str_of(DRAW(t->random, weighty)));
        AUTO_FREE char *value = draw_setting(t, option);
        apply(t, option, value);
    }
    const struct option *rule = option_find(STR("fail_if"));
    AUTO_FREE char *limit = random_below(t->random, 2) ? draw_setting(t, rule) : NULL;
    apply(t, rule, limit);
    apply(t, option_find(STR("own")), random_below(t->random, 5) ? NULL : FLAG_VALUE);
    const unsigned format = (unsigned)random_below(t->random, FORMAT_MARKDOWN + 1);
    t->options.format = t->kind->formats & 1U << format ? format : FORMAT_TEXT;
}

/* Reports that need the runs have the most code, so they come up more often. */
static const struct report_kind *draw_report(uint64_t *random)
{
    const unsigned needs = random_below(random, 3) ? NEED_ANY_REPORT : NEED_RUNS;
    for (;;) {
        const struct report_kind *kind = &report_table[random_below(random, report_count)];
        /* The others start a program or open binaries. */
        if (report_needs(kind) & needs && !kind->graphviz && !kind->viewer &&
            strcmp(kind->name, "disasm") != 0)
            return kind;
    }
}

static void write_report(const struct trial *t)
{
    const struct report_kind *kind = t->kind;
    const char *argument = !kind->argument                      ? NULL
                           : strcmp(kind->argument, "KEY") == 0 ? draw_key(t)
                                                                : draw_pattern(t);
    struct request request = {kind, argument, &t->data, .options = &t->options};
    AUTO_OUT struct out out = {.columns = random_below(t->random, 2) ? 0 : 60};
    struct error err = {0};
    if (!report_write(&request, &out, &err)) {
        CHECK(err.message[0], "%s failed without a cause", kind->name);
        CHECK(!out.len, "%s failed after it had written: %s", kind->name, err.message);
    } else if (report_is_profile(kind)) {
        AUTO_PROFILE struct profile again = {0};
        CHECK(read_input(out_contents(&out), "proto", false, &again), "proto cannot be read back");
    }
}

/* The page's views that no report shares. */
static void answer_page(const struct trial *t)
{
    static const char *const paths[] = {"/api/flame", "/api/calls", "/api/timeline", "/api/search"};
    struct error err;
    AUTO_FEED struct feed feed;
    AUTO_PARAMETERS struct parameters parameters;
    parameters_init(&parameters, &t->options);
    const struct str key = random_below(t->random, 2) ? STR("p") : STR("q");
    if (!feed_init(&feed, &t->data, &t->options, &err) ||
        (random_below(t->random, 2) &&
         !parameters_add(&parameters, key, str_of(draw_pattern(t)), &err)))
        return;
    AUTO_RESPONSE struct response response = {0};
    site_answer(&(struct site){.feed = &feed}, str_of(DRAW(t->random, paths)), &parameters,
                &response);
}

static void run_trial(struct str input, bool keep_times, uint64_t *random)
{
    struct trial t = {random, input, draw_report(random), keep_times};
    options_init(&t.options);
    if (load_dataset(&t)) {
        draw_options(&t);
        write_report(&t);
        if (!random_below(random, 4))
            answer_page(&t);
    }
    dataset_deinit(&t.data);
    options_deinit(&t.options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Some kinds of perf.data would start perf. */
    setenv("PATH", "/nonexistent", true);
    const struct str input = {size ? (const char *)data : "", size};
    uint64_t random = stable_hash(input);
    int64_t trials;
    if (!str_to_int(str_of(getenv("FUZZ_TRIALS")), &trials))
        trials = USUAL_TRIALS;
    for (; trials > 0; trials -= USUAL_TRIALS) {
        const bool keep_times = random_below(&random, 4);
        AUTO_PROFILE struct profile profile = {0};
        if (!read_input(input, getenv("FUZZ_FORMAT"), keep_times, &profile))
            break;
        for (int i = 0; i < USUAL_TRIALS; i++)
            run_trial(input, keep_times, &random);
    }
    return 0;
}
