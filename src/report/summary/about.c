/* The sentences that head a summary: what the profile is, and how far it can be trusted. */
#include <math.h>

#include "encode/markdown.h"
#include "report/compare/compare.h"
#include "report/summary/summary.h"
#include "util/path.h"

enum { LONGEST_WORD = 30, MOST_TYPES = 6 };

static const char *meaning_of(struct str type)
{
    static const struct {
        const char *type, *meaning;
    } known[] = {
        {"cpu", "CPU time"},
        {"cpu-clock", "CPU time"},
        {"cpu-time", "CPU time"},
        {"wall", "Time by the clock"},
        {"wall-time", "Time by the clock"},
        {"inuse_space", "Memory in use"},
        {"inuse_objects", "Objects in use"},
        {"alloc_space", "Memory allocated"},
        {"alloc_objects", "Objects allocated"},
        {"goroutine", "Goroutines"},
        {"delay", "Time spent waiting"},
        {"contentions", "Waits"},
        {"sync", "Time spent waiting for channels and locks"},
        {"net", "Time spent waiting for the network"},
        {"syscall", "Time in system calls"},
        {"sched", "Time spent waiting for a CPU"},
    };
    struct str modifiers; /* perf's, as in cpu-clock:ppp */
    str_cut(type, ':', &type, &modifiers);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (str_is(type, known[i].type))
            return known[i].meaning;
    return "A profile";
}

static void describe_kind(const struct summary *s, escaper *escape, struct out *out)
{
    const struct view *view = &s->digest.view;
    const struct profile *p = &view->profile;
    const struct str type = view_string(view, view_column(view)->type);
    const size_t runs = s->report.data->subject.runs.len;
    out_puts(out, meaning_of(type));
    if (type.len) {
        out_puts(out, " (");
        escape(out, text_head(type, LONGEST_WORD));
        out_char(out, ')');
    }
    if (p->mappings.items[0].file) {
        out_puts(out, " of ");
        escape(out,
               text_head(path_base(profile_string(p, p->mappings.items[0].file)), LONGEST_WORD));
    }
    if (runs > 1)
        out_printf(out, ", the sum of %zu profiles", runs);
    if (p->time_nanos) {
        out_puts(out, ", from ");
        out_time(out, p->time_nanos, false);
    }
    out_puts(out, ".\n");
    for (uint32_t i = 0, listed = 0; i < p->columns.len && listed < MOST_TYPES; i++) {
        if (i == view->column)
            continue;
        out_puts(out, listed++ ? ", " : "Its other sample types: ");
        escape(out, text_head(column_type(p, i), LONGEST_WORD));
    }
    out_puts(out, p->columns.len > MOST_TYPES + 1 ? " and more.\n"
                  : p->columns.len > 1            ? ".\n"
                                                  : "");
}

static void describe_amount(const struct summary *s, const struct notation *notation,
                            struct out *out)
{
    const struct view *view = &s->digest.view;
    const struct notation nanos = notation_of(STR("ns"), STR(""));
    out_printf(out, "Total: %s", format_value(notation, view->total).text);
    if (view->profile.duration_nanos > 0)
        out_printf(out, " in %s", format_value(&nanos, view->profile.duration_nanos).text);
    if (s->cores >= 0)
        out_printf(out, ", which is %.2f cores", s->cores);
    if (view->has_negatives)
        out_printf(out, "; it is a difference, of %s in all",
                   format_value(notation, s->digest.sum).text);
    else if (s->digest.sum != view->total)
        out_printf(out, "; the filters leave %s", format_value(notation, s->digest.sum).text);
    out_puts(out, summary_is_idle(s) ? ". The program was mostly idle.\n" : ".\n");
    if (!s->digest.spots.len) {
        out_puts(out, "There are no samples with a stack.\n");
    } else if (s->samples > 0 && !view->has_negatives) {
        /* Two standard errors of a binomial share. */
        out_printf(out, "%s %.0f sample%s, %s: a share shown as 10%% may be off by %.*f points.\n",
                   summary_has_few_samples(s) ? "Only about" : "About", fmax(s->samples, 1),
                   s->samples < 1.5 ? "" : "s",
                   summary_has_few_samples(s) ? "which is too few" : "which is enough",
                   s->samples > 1e5 ? 2 : 1, 200 * sqrt(0.1 * 0.9 / fmax(s->samples, 1)));
    }
}

static void describe_change(const struct summary *s, const struct notation *notation,
                            struct out *out)
{
    const struct comparison *c = &s->comparison;
    const struct change *total = &c->total;
    out_printf(out, "Against the base, %s: %s to %s, %s%s.\n",
               comparison_is_per_work(c)   ? "for the same work"
               : c->params.per_second      ? "per second"
               : c->params.normalize       ? "scaled to its total"
               : compared_run_count(c) > 2 ? "per run"
                                           : "in all",
               format_amount(notation, change_exact_value(total, OLD)).text,
               format_amount(notation, change_exact_value(total, NEW)).text,
               format_change(change_percent(total, change_growth(total))).text,
               change_growth(total) == 0    ? ""
               : comparison_lacks_spread(c) ? "; it takes three runs a side to tell that from noise"
               : total->beyond_noise        ? ", which is beyond noise"
                                            : ", which is within noise");
}

void summary_describe(const struct summary *s, escaper *escape, struct out *out)
{
    const bool is_markdown = s->report.options->format == FORMAT_MARKDOWN;
    const struct notation own = is_markdown ? markdown_notation(s->report.notation)
                                            : s->report.notation,
                          change = is_markdown ? markdown_notation(s->change_notation)
                                               : s->change_notation;
    describe_kind(s, escape, out);
    describe_amount(s, &own, out);
    bool has_own = false;
    vec_for_each (spot, &s->digest.spots)
        has_own |= spot->is_own;
    if (s->digest.spots.len && !has_own)
        out_puts(out, "No frame was recognised as your own code; -own=REGEX can name it.\n");
    if (s->has_base)
        describe_change(s, &change, out);
}
