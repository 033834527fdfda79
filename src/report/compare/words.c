/* The words and sentences of -compare, for any format. */
#include <math.h>

#include "report/compare/compare.h"

#define NOTABLE_DURATION_RATIO 1.2

const char *measure_name(enum measure measure)
{
    return measure == MEASURE_CUM ? "cum" : "flat";
}

const char *change_verdict(const struct change *change, const struct move *move)
{
    if (move && move->explains_all)
        return "moved";
    const double growth = change_growth(change);
    return growth == 0 ? "same" : !change->beyond_noise ? "noise" : growth > 0 ? "grew" : "shrank";
}

const char *verdict_name(enum verdict verdict)
{
    return verdict == VERDICT_FAILED ? "failed" : verdict == VERDICT_UNSURE ? "unsure" : "passed";
}

struct str move_source(const struct comparison *c, const struct move *move)
{
    const struct nodes *nodes = compared_nodes(c);
    const string_id name = nodes->list.items[move->source].name;
    return name && !move->is_from_line ? nodes_string(nodes, name)
                                       : compared_label(c, move->source);
}

bool blames_other_function(const struct comparison *c, uint32_t row, const struct blame *blame)
{
    return blame->own_growth > 0 && blame->own.function != compared_nodes(c)->list.items[row].name;
}

void write_own_place(const struct comparison *c, const struct own_line *own, struct out *out)
{
    out_str(out, nodes_string(compared_nodes(c), own->file));
    if (own->file && own->line) {
        out_char(out, ':');
        out_int(out, own->line, 0);
    }
}

const char *row_novelty(const struct findings *f, uint32_t row)
{
    if (row == TOTAL_ROW)
        return NULL;
    const bool *present = f->comparison.rows.items[row].present;
    return !present[OLD] ? "new" : !present[NEW] ? "gone" : NULL;
}

static bool is_sampled(const struct comparison *c)
{
    return c->sides[OLD].grain > 0 || c->sides[NEW].grain > 0;
}

const char *noise_source(const struct comparison *c)
{
    return comparison_lacks_spread(c)      ? "unknown"
           : compared_run_count(c) > SIDES ? "runs"
           : is_sampled(c)                 ? "sampling"
                                           : "exact";
}

bool durations_differ(const struct findings *f)
{
    const struct comparison *c = &f->comparison;
    const double old = c->sides[OLD].duration_nanos, new = c->sides[NEW].duration_nanos;
    return old > 0 && new > 0 && fmax(old / new, new / old) > NOTABLE_DURATION_RATIO &&
           !c->params.per_second && !c->params.normalize && !c->params.query->mean &&
           !comparison_is_per_work(c) && c->params.work != WORK_SAME;
}

static void describe_side(const struct findings *f, int which, escaper *escape, struct out *out)
{
    const struct compared_side *side = &f->comparison.sides[which];
    out_printf(out, "%s: %s%s", which == OLD ? "Old" : "New",
               format_amount(&f->notation, change_exact_value(&f->comparison.total, which)).text,
               f->options->per_second ? " per second" : "");
    const struct notation nanos = notation_of(STR("ns"), STR(""));
    if (side->duration_nanos > 0)
        out_printf(out, " over %s", format_amount(&nanos, amount_real(side->duration_nanos)).text);
    if (side->runs.len > 1) {
        out_printf(out, ", the mean of %zu runs\n", side->runs.len);
    } else {
        out_puts(out, ", from ");
        escape(out, str_of(side->runs.items->name));
        out_char(out, '\n');
    }
}

void describe_sides(const struct findings *f, const char *bullet, escaper *escape, struct out *out)
{
    const struct comparison *c = &f->comparison;
    out_printf(out, "%sType: %s", bullet, c->params.query->mean ? "the mean of " : "");
    escape(out, view_string(&c->set.view, view_column(&c->set.view)->type));
    out_puts(out, c->params.normalize ? ", with each run scaled to the old total\n" : "\n");
    for (int side = 0; side < SIDES; side++) {
        out_puts(out, bullet);
        describe_side(f, side, escape, out);
    }
    if (comparison_is_per_work(c))
        out_printf(out,
                   "%sWork: %s, and the new side did about %.2f times as much; values are for the "
                   "old side's work\n",
                   bullet,
                   c->params.work == WORK_AUTO ? "the benchmarks ran for a fixed time"
                                               : "it varies between runs",
                   c->work.ratio);
    out_printf(out, "%sNoise: %s\n", bullet,
               comparison_lacks_spread(c)
                   ? "unknown; measured times vary, and it takes three runs a side to show how much"
               : compared_run_count(c) > SIDES ? "the spread between runs"
               : is_sampled(c) ? "sampling error only; several runs would show the machine's too"
                               : "none, as the profiles show no sign of sampling");
    if (durations_differ(f))
        out_printf(
            out,
            "%sThe durations differ by %s; unless both sides did the same work, "
            "use -per_second\n",
            bullet,
            format_change(100 * (c->sides[NEW].duration_nanos / c->sides[OLD].duration_nanos - 1))
                .text);
}

const char *rows_noun(size_t count)
{
    return count == 1 ? "row" : "rows";
}

void describe_omissions(const struct findings *f, const char *bullet, struct out *out)
{
    static const char *const reasons[] = {
        [OMITTED_NOISE] = "unchanged or within noise (-show_noise)",
        [OMITTED_SMALL] = "below -nodefraction",
        [OMITTED_SHRANK] = "that shrank (-drop_negative)",
        [OMITTED_COUNT] = "past -nodecount",
    };
    bool any = false;
    for (enum omission why = 0; why < OMISSIONS; why++) {
        if (!f->omitted[why])
            continue;
        out_printf(out, "%s%s%zu %s %s", any ? "" : bullet,
                   any ? ", " : "Not shown: ", f->omitted[why], rows_noun(f->omitted[why]),
                   reasons[why]);
        any = true;
    }
    out_puts(out, any ? "\n" : "");
}
