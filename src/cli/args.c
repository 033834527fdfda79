#include "cli/args.h"

#include <unistd.h>

#include "command/help.h"
#include "load/watch.h"
#include "profile/stretch.h"
#include "symbols/symbolize.h"
#include "util/task.h"

struct parser {
    struct arguments *args;
    char *const *next, *const *end;
    struct error *err;
    struct str name;   /* of the flag at hand, without dashes */
    const char *value; /* what followed its '=', or NULL */
    VEC(struct str) switches;
    uint32_t shorthands; /* a bit for each row of the table */
};

static bool take_value(struct parser *p)
{
    if (!p->value && p->next == p->end) {
        const bool is_report = report_find(p->name);
        return fail(p->err, "-%.*s needs %s", STR_ARG(p->name),
                    is_report ? "a pattern for the functions' names" : "a value");
    }
    p->value = p->value ? p->value : *p->next++;
    return true;
}

static bool take_bool(struct parser *p, bool *on)
{
    return parse_bool(p->value ? p->value : "", on, p->err) ||
           fail_within(p->err, "%.*s", STR_ARG(p->name));
}

static bool parse_report(struct parser *p, const struct report_kind *kind)
{
    struct arguments *args = p->args;
    bool on = true;
    if (!(kind->argument ? take_value(p) : take_bool(p, &on)))
        return false;
    if (!on || (kind->argument && !*p->value)) {
        args->report = args->report == kind ? NULL : args->report;
        return true;
    }
    if (args->report && args->report != kind)
        return fail(p->err, "-%s and -%s are both reports; choose one", args->report->name,
                    kind->name);
    args->report = kind;
    args->report_argument = kind->argument ? p->value : NULL;
    return true;
}

static bool check_switch(struct parser *p, const struct option *option)
{
    bool on;
    if (!take_bool(p, &on))
        return false;
    vec_for_each (earlier, &p->switches) {
        if (str_equal(*earlier, p->name))
            *earlier = STR("");
        else if (on && option_find(*earlier) == option)
            return fail(p->err, "-%.*s and -%.*s conflict; choose one", STR_ARG(*earlier),
                        STR_ARG(p->name));
    }
    if (on)
        vec_push(&p->switches, p->name);
    return true;
}

static bool parse_option(struct parser *p, const struct option *option)
{
    if (!option_is_flag(option, p->name)
            ? !take_value(p)
            : option->type == OPTION_SWITCHES && !check_switch(p, option))
        return false;
    /* An unset variable in a script must not turn a gate into one that cannot fail. */
    if (option->means == MEANS_RULE && !str_of(p->value).len)
        return fail(p->err, "-%s is empty; a rule looks like 'flat>10%%'", option->name);
    return option_add(&p->args->options, option, p->name, p->value ? p->value : FLAG_VALUE, p->err);
}

/* What other tools call a flag, where the nearest spelling would mislead. */
static const char *flag_meant(struct str name)
{
    static const char *const habits[][2] = {
        {"n", "nodecount=N"},
        {"limit", "nodecount=N"},
        {"o", "output=FILE"},
        {"json", "format=json"},
        {"csv", "format=csv"},
        {"md", "format=markdown"},
        {"markdown", "format=markdown"},
        {"cumulative", "cum"},
        {"total", "cum"},
        {"self", "flat"},
        {"v", "version"},
        {"reverse", "inverted"},
        {"diff", "diff_base=OLD"},
        {"port", "http=:PORT"},
    };
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (str_is(name, habits[i][0]))
            return habits[i][1];
    return NULL;
}

static bool unknown_flag(const struct parser *p)
{
    struct suggestion nearest = {.typed = p->name};
    suggestion_consider_tables(&nearest);
    for (size_t i = 0; i < shorthand_count; i++)
        suggestion_consider(&nearest, shorthand_table[i].name);
    suggestion_consider(&nearest, "help");
    suggestion_consider(&nearest, "version");
    const char *meant = flag_meant(p->name);
    return fail(p->err, "unknown flag -%.*s; did you mean -%s?", STR_ARG(p->name),
                meant ? meant : nearest.best);
}

static bool parse_flag(struct parser *p, const char *word)
{
    struct str value;
    p->value =
        str_cut(str_of(word + (word[1] == '-' ? 2 : 1)), '=', &p->name, &value) ? value.ptr : NULL;
    const struct report_kind *kind = report_find(p->name);
    if (kind)
        return parse_report(p, kind);
    const struct option *option = option_find(p->name);
    if (option)
        return parse_option(p, option);
    for (size_t i = 0; i < shorthand_count; i++) {
        if (str_is(p->name, shorthand_table[i].name)) {
            bool on;
            if (!take_bool(p, &on))
                return false;
            p->shorthands = (p->shorthands & ~(1U << i)) | (uint32_t)on << i;
            return true;
        }
    }
    if (str_is(p->name, "completion")) {
        const bool ok = take_value(p);
        p->args->action = ACTION_COMPLETION;
        p->args->completion_shell = p->value;
        return ok;
    }
    if (str_is(p->name, "help") || str_is(p->name, "h"))
        p->args->action = ACTION_HELP;
    else if (str_is(p->name, "version"))
        p->args->action = ACTION_VERSION;
    else
        return unknown_flag(p);
    return true;
}

static void apply_shorthands(struct query *query, uint32_t given)
{
    for (size_t i = 0; i < shorthand_count; i++) {
        const struct shorthand *shorthand = &shorthand_table[i];
        if (!(given & 1U << i))
            continue;
        query->mean |= shorthand->mean;
        if (query->sample_index)
            warning("ignoring -%s, because %s is already chosen", shorthand->name,
                    query->sample_index);
        else
            query->sample_index = mem_strdup(shorthand->sample_type);
    }
}

static char *take_first(string_list *list)
{
    char *first = list->items[0];
    memmove(list->items, list->items + 1, --list->len * sizeof *list->items);
    return first;
}

/* Catches a pattern that was left out, and a report that was typed as a word of its own. */
static bool check_words(const struct arguments *args, struct error *err)
{
    const char *pattern = args->report_argument;
    if (!args->sources.len && args->report && pattern && access(pattern, F_OK) == 0)
        return fail(err, "-%s needs a pattern and then a profile, as in 'cprof -%s=main %s'",
                    args->report->name, args->report->name,
                    strcmp(pattern, ".") == 0 ? "cpu.prof" : pattern);
    if (!args->sources.len)
        return fail(err, "no profile given; try 'cprof -top cpu.prof', or 'cprof -help'");
    /* Beside a report, a word such as "base" is more likely a file that is missing. */
    if (args->report)
        return true;
    vec_for_each (source, &args->sources) {
        const struct str word = str_of(*source);
        const bool is_flag = report_find(word) || option_find(word) || str_is(word, "help") ||
                             str_is(word, "version");
        if (is_flag && access(word.ptr, F_OK) != 0)
            return fail(err, "%s: no such file; did you mean -%s?", *source, *source);
    }
    return true;
}

/* The first name may be the binary and, for a comparison, the next may be the old side. */
static bool assign_sources(struct arguments *args, struct error *err)
{
    struct options *options = &args->options;
    if (!check_words(args, err))
        return false;
    if (args->sources.len > 1 && is_binary_file(args->sources.items[0]))
        args->binary = take_first(&args->sources);
    if (!args->report || !args->report->compares || options->load.base.len ||
        options->load.diff_base.len)
        return true;
    if (args->sources.len == 1)
        return true; /* it may be a saved diff */
    if (args->sources.len != 2)
        return fail(err,
                    "-%s needs OLD and NEW, each a file, a directory or an @list; or -base for the "
                    "old side",
                    args->report->name);
    vec_push(&options->load.diff_base, take_first(&args->sources));
    return true;
}

static bool check_watch(const struct arguments *args, struct error *err)
{
    const struct options *options = &args->options;
    const struct report_kind *kind = args->report;
    int64_t interval;
    if (options->load.rounds < 0)
        return fail(err, "-rounds cannot be negative");
    if (!options->load.watch)
        return !options->load.rounds || fail(err, "-rounds needs -watch");
    if (!kind && !options->http && !options->tui)
        return fail(err, "-watch needs a report, such as -top or -trend; the shell has 'reload'");
    if (kind && kind->extension && !options->output)
        return fail(err, "-watch with -%s needs -output, a file to replace each round", kind->name);
    /* After "-watch 30s", every round would fail to find the file 30s. */
    vec_for_each (source, &args->sources)
        if (access(*source, F_OK) != 0 && watch_interval(*source, &interval, &(struct error){0}))
            return fail(err, "%s: no such file; did you mean -watch=%s?", *source, *source);
    return watch_interval(options->load.watch, &interval, err);
}

static bool check_combination(const struct arguments *args, struct error *err)
{
    const struct options *options = &args->options;
    struct symbol_mode mode;
    if (args->report && options->http)
        return fail(err, "-http serves every report, so it cannot go with -%s", args->report->name);
    if (options->tui && (args->report || options->http))
        return fail(err, "-tui has its own views, so it cannot go with -%s",
                    args->report ? args->report->name : "http");
    if (options->no_browser && !options->http)
        return fail(err, "-no_browser needs -http");
    if (options->fail_if.len && !args->report)
        return fail(err, "-fail_if needs -compare");
    if (options->load.normalize && !options->load.base.len && !options->load.diff_base.len)
        return fail(err, "-normalize needs -base or -diff_base");
    struct stretch stretch;
    if (options->query.time && !stretch_parse(str_of(options->query.time), &stretch, err))
        return fail_within(err, "time");
    return check_watch(args, err) && symbol_mode_parse(options->load.symbolize, &mode, err) &&
           (!args->report || report_check(args->report, options, err));
}

bool arguments_parse(struct arguments *args, int argc, char *const *argv, struct error *err)
{
    *args = (struct arguments){0};
    options_init(&args->options);
    struct parser p = {args, argv + MIN(argc, 1), argv + argc, .err = err};
    bool ok = true, flags_ended = false;
    while (ok && p.next < p.end && args->action == ACTION_RUN) {
        const char *word = *p.next++;
        if (flags_ended || word[0] != '-' || !word[1])
            string_list_add(&args->sources, word);
        else if (strcmp(word, "--") == 0)
            flags_ended = true;
        else
            ok = parse_flag(&p, word);
    }
    vec_deinit(&p.switches);
    if (!ok || args->action != ACTION_RUN)
        return ok;
    apply_shorthands(&args->options.query, p.shorthands);
    return assign_sources(args, err) && check_combination(args, err);
}

void arguments_deinit(struct arguments *args)
{
    options_deinit(&args->options);
    string_list_deinit(&args->sources);
    free(args->binary);
}
