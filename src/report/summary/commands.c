/* The commands that -summary offers next. They repeat the sources and the options that chose the
 * samples, so that they can be pasted. */
#include <ctype.h>

#include "load/fetch.h"
#include "query/own/own.h"
#include "report/summary/summary.h"
#include "util/quote.h"
#include "util/url.h"

enum { MOST_COMMANDS = 4, LONGEST_CONTEXT = 160, LONGEST_PATTERN = 60 };

/* Appends a space and a word for a POSIX shell. */
static void out_word(struct out *out, const char *prefix, struct str word)
{
    bool is_plain = word.len;
    for (size_t i = 0; i < word.len; i++)
        is_plain &= isalnum((unsigned char)word.ptr[i]) ||
                    (word.ptr[i] && strchr("%+,-./:=@_", word.ptr[i]));
    out_printf(out, " %s%s", prefix, is_plain ? "" : "'");
    for (struct str part; str_next_field(&word, '\'', &part);) {
        out_str(out, part);
        out_puts(out, word.ptr ? "'\\''" : "");
    }
    out_puts(out, is_plain ? "" : "'");
}

static void out_source(struct out *out, const char *prefix, const char *source)
{
    AUTO_FREE char *shown = is_remote(source)
                                ? url_shown(source)
                                : mem_printf("%s%s", *source == '-' ? "./" : "", source);
    out_word(out, prefix, strcmp(source, "-") == 0 ? STR("PROFILE") : str_of(shown));
}

static bool is_repeated(const struct option *option)
{
    static const char *const names[] = {"sample_index", "all_frames", "source_path", "trim_path",
                                        "input_format", "symbolize",  "seconds",     "skip_bad",
                                        "tls_cert",     "tls_key",    "tls_ca"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(option->name, names[i]) == 0)
            return true;
    return option_is_filter(option) && strcmp(option->name, "own") != 0;
}

static void out_options(const struct options *options, struct out *out)
{
    for_each_option (option) {
        if (!is_repeated(option))
            continue;
        AUTO_FREE char *prefix = mem_printf("-%s=", option->name);
        AUTO_OUT struct out value = {0};
        option_format(options, option, &value);
        if (strcmp(option->name, "tagfocus") == 0) { /* its entries are no alternatives */
            vec_for_each (test, &options->query.tagfocus)
                out_word(out, prefix, str_of(*test));
        } else if (value.len && !(option->type == OPTION_BOOL && *value.data == 'f') &&
                   !(option->type == OPTION_INT && *value.data == '0')) {
            out_word(out, prefix, out_contents(&value));
        }
    }
}

/* What follows the report in each command. Sources that cannot be shown get a placeholder. */
struct context {
    struct out base, rest;
    char *own;
};

static void settle(struct out *text, size_t start, const char *placeholder)
{
    const struct str words = str_drop(out_contents(text), start);
    if (words.len > LONGEST_CONTEXT || printable_length(words) < words.len) {
        text->len = start;
        out_puts(text, placeholder);
    }
}

static void context_init(struct context *c, const struct summary *s)
{
    const struct options *o = s->report.options;
    const struct load_plan *plan = &s->report.data->plan;
    AUTO_OUT struct out own = {0};
    if (o->query.own && strcmp(o->query.own, OWN_BY_EVIDENCE) != 0)
        out_word(&own, "-own=", str_of(o->query.own));
    *c = (struct context){.own = mem_strdup(own.len ? out_contents(&own).ptr : " -own")};
    vec_for_each (source, base_sources(&o->load))
        out_source(&c->base, o->load.base.len ? "-base=" : "-diff_base=", *source);
    settle(&c->base, 0, " -diff_base=BASE");
    out_puts(&c->base, o->load.normalize ? " -normalize" : "");
    out_options(o, &c->rest);
    settle(&c->rest, 0, " OPTIONS");
    const size_t start = c->rest.len;
    if (plan->binary)
        out_source(&c->rest, "", plan->binary);
    vec_for_each (source, plan->sources)
        out_source(&c->rest, "", *source);
    settle(&c->rest, start, " PROFILES");
}

static void context_deinit(struct context *c)
{
    out_deinit(&c->base);
    out_deinit(&c->rest);
    free(c->own);
}

/* `argument` may have a NULL pointer. */
static void suggest(struct summary *s, struct context *c, const char *report, struct str argument,
                    const char *flags)
{
    AUTO_OUT struct out command = {0};
    out_printf(&command, "cprof -%s", report);
    if (argument.ptr)
        out_word(&command, "", argument);
    out_printf(&command, "%s%s", flags, out_contents(&c->rest).ptr);
    if (s->commands.len < MOST_COMMANDS && printable_length(out_contents(&command)) == command.len)
        vec_push(&s->commands, str_dup(out_contents(&command)));
}

/* The pattern leaves out a Go import path, and the end of a very long name. */
static void suggest_for(struct summary *s, struct context *c, const char *report,
                        const struct entry *entry)
{
    struct str name = summary_string(s, entry->spot->function);
    const char *slash = str_find(name, STR(" ")) || str_find(name, STR("["))
                            ? NULL
                            : memrchr(name.ptr, '/', name.len);
    name = slash ? str_between(slash + 1, str_end(name)) : name;
    AUTO_OUT struct out pattern = {0};
    pattern_quote(text_head(name, LONGEST_PATTERN), &pattern);
    suggest(s, c, report, out_contents(&pattern), "");
}

/* The largest of the program's own, or else the largest; NULL if there is none. */
static const struct entry *first_entry(const struct summary *s)
{
    vec_for_each (entry, &s->own)
        if (entry->spot->is_own)
            return entry;
    return s->own.len ? s->own.items : s->others.len ? s->others.items : NULL;
}

void summary_suggest(struct summary *s)
{
    const struct dataset *data = s->report.data;
    const struct str none = {0};
    const struct entry *first = first_entry(s);
    if (!first)
        return;
    CLEANUP(context_deinit) struct context c;
    context_init(&c, s);
    if (s->has_base) {
        AUTO_FREE char *flags = mem_printf("%s%s", c.own, out_contents(&c.base).ptr);
        suggest(s, &c, "compare", none, flags);
    }
    if (first->line_count)
        suggest_for(s, &c, "list", first);
    suggest_for(s, &c, "peek", first);
    if (data->subject.runs.len > 2) {
        suggest(s, &c, "trend", none, c.own);
        suggest(s, &c, "breakdown", STR("source"), c.own);
    }
    if (s->keys.len && s->keys.items->values.count > 1)
        suggest(s, &c, "breakdown", s->keys.items->key, c.own);
    suggest(s, &c, "top", none, s->digest.own_sum ? c.own : "");
}
