/* The words and sentences of -compare, for any format. */
#include <math.h>

#include "report/compare/compare.h"

#define NOTABLE_DURATION_RATIO 1.2

enum { MAX_TRIPPED_ROWS_TOLD = 10 };

const char *measure_name(enum measure measure)
{
    return measure == MEASURE_CUM ? "cum" : "flat";
}

const char *change_verdict(const struct change *change)
{
    const amount growth = change_growth(change);
    return growth == 0 ? "same" : !change->beyond_noise ? "noise" : growth > 0 ? "grew" : "shrank";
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
    return compared_run_count(c) > SIDES ? "runs" : is_sampled(c) ? "sampling" : "exact";
}

bool durations_differ(const struct findings *f)
{
    const struct comparison *c = &f->comparison;
    const double old = c->sides[OLD].duration_nanos, new = c->sides[NEW].duration_nanos;
    return old > 0 && new > 0 && fmax(old / new, new / old) > NOTABLE_DURATION_RATIO &&
           !c->params.per_second && !c->params.normalize && !c->params.query->mean;
}

static void describe_side(const struct findings *f, int which, escaper *escape, struct out *out)
{
    const struct compared_side *side = &f->comparison.sides[which];
    out_printf(out, "%s: %s%s", which == OLD ? "Old" : "New",
               format_amount(&f->notation, change_value(&f->comparison.total, which)).text,
               f->options->per_second ? " per second" : "");
    const struct notation nanos = notation_of(STR("ns"), STR(""));
    if (side->duration_nanos > 0)
        out_printf(out, " over %s", format_amount(&nanos, side->duration_nanos).text);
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
    out_printf(out, "%sNoise: %s\n", bullet,
               compared_run_count(c) > SIDES ? "the spread between runs"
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

static const char *rows_noun(size_t count)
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

static void write_row_name(const struct findings *f, uint32_t row, escaper *escape, struct out *out)
{
    if (row == TOTAL_ROW)
        out_puts(out, "the total");
    else
        escape(out, compared_label(&f->comparison, row));
}

static void describe_trips(const struct findings *f, const struct outcome *outcome,
                           const char *bullet, escaper *escape, struct out *out)
{
    const size_t told = MIN(outcome->tripped.len, MAX_TRIPPED_ROWS_TOLD);
    for (size_t i = 0; i < told; i++) {
        const uint32_t row = outcome->tripped.items[i];
        const struct change *change = outcome_change(outcome, &f->comparison, row);
        const amount growth = change_growth(change);
        const char *novelty = row_novelty(f, row);
        out_puts(out, bullet);
        write_row_name(f, row, escape, out);
        out_printf(out, ": %s (%s), from %s to %s\n", format_growth(&f->notation, growth).text,
                   novelty ? novelty : format_change(change_percent(change, growth)).text,
                   format_amount(&f->notation, change_value(change, OLD)).text,
                   format_amount(&f->notation, change_value(change, NEW)).text);
    }
    if (told < outcome->tripped.len)
        out_printf(out, "%sand %zu more\n", bullet, outcome->tripped.len - told);
}

static void describe_blindness(const struct findings *f, const struct outcome *outcome,
                               escaper *escape, struct out *out)
{
    const uint32_t row = outcome->largest_blind;
    out_puts(out, compared_run_count(&f->comparison) > SIDES ? "too few samples or runs"
                                                             : "too few samples");
    out_puts(out, " to detect the limit in ");
    if (outcome->checked > 1)
        out_printf(out, "%zu of %zu rows; in the largest, ", outcome->blind, outcome->checked);
    write_row_name(f, row, escape, out);
    out_puts(out, outcome->checked > 1 ? ", it could detect " : "; it could detect ");
    if (!isfinite(outcome->detectable)) {
        out_puts(out, "nothing\n");
        return;
    }
    const double percent =
        change_percent(outcome_change(outcome, &f->comparison, row), outcome->detectable);
    out_puts(out, format_growth(&f->notation, outcome->detectable).text);
    if (isfinite(percent))
        out_printf(out, " (%s)", format_change(percent).text);
    out_char(out, '\n');
}

void describe_outcome(const struct findings *f, const struct outcome *outcome, const char *bullet,
                      escaper *escape, struct out *out)
{
    if (outcome->tripped.len) {
        describe_trips(f, outcome, bullet, escape, out);
        return;
    }
    if (outcome->doubtful && outcome->rule.on_total)
        out_printf(out, "%sthe total grew past the limit, but within noise\n", bullet);
    else if (outcome->doubtful)
        out_printf(out, "%s%zu %s grew past the limit, but within noise\n", bullet,
                   outcome->doubtful, rows_noun(outcome->doubtful));
    if (outcome->blind) {
        out_puts(out, bullet);
        describe_blindness(f, outcome, escape, out);
    }
}

void describe_gate(const struct findings *f, struct out *out)
{
    vec_for_each (outcome, &f->outcomes) {
        const enum style style = outcome->tripped.len ? STYLE_HOT : STYLE_SHRANK;
        out_style_begin(out, style);
        out_puts(out, outcome->tripped.len ? "FAIL " : "pass ");
        out_text(out, outcome->rule.text);
        out_style_end(out, style);
        out_char(out, '\n');
        describe_outcome(f, outcome, "     ", out_text, out);
    }
}
