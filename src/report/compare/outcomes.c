/* The sentences that give a rule's outcome, for any format. */
#include <math.h>

#include "report/compare/compare.h"

enum { MAX_TRIPPED_ROWS_TOLD = 10, MAX_OTHER_ROWS_TOLD = 3 };

static void write_row_name(const struct findings *f, uint32_t row, escaper *escape, struct out *out)
{
    if (row == TOTAL_ROW)
        out_puts(out, "the total");
    else
        escape(out, compared_label(&f->comparison, row));
}

/* Where a row's cost moved from, and the program's own line that its growth came through. */
static void describe_origins(const struct findings *f, uint32_t row, enum measure measure,
                             escaper *escape, struct out *out)
{
    const struct comparison *c = &f->comparison;
    const struct move *move = &compared_cause(c, row, measure)->move;
    const struct blame *blame = &compared_cause(c, row, measure)->blame;
    if (move->amount > 0) {
        out_printf(out, "; %s moved from ",
                   format_amount(&f->notation, amount_real(move->amount)).text);
        escape(out, move_source(c, move));
    }
    if (move->explains_all || blame->own_growth == 0)
        return;
    const bool is_elsewhere = blames_other_function(c, row, blame);
    if (is_elsewhere) {
        out_puts(out, "; through ");
        escape(out, nodes_string(compared_nodes(c), blame->own.function));
    }
    AUTO_OUT struct out place = {0};
    write_own_place(c, &blame->own, &place);
    if (place.len && (is_elsewhere || !compared_nodes(c)->list.items[row].line)) {
        out_puts(out, is_elsewhere ? " at " : "; at ");
        escape(out, out_contents(&place));
    }
}

static void describe_rows(const struct findings *f, const struct outcome *outcome,
                          const index_vec *rows, const char *bullet, escaper *escape,
                          struct out *out)
{
    const size_t most = rows == &outcome->tripped ? MAX_TRIPPED_ROWS_TOLD : MAX_OTHER_ROWS_TOLD,
                 told = MIN(rows->len, most);
    for (size_t i = 0; i < told; i++) {
        const uint32_t row = rows->items[i];
        const struct change *change = outcome_change(outcome, &f->comparison, row);
        const double growth = change_growth(change);
        const char *novelty = row_novelty(f, row);
        out_puts(out, bullet);
        write_row_name(f, row, escape, out);
        out_printf(out, ": %s (%s), from %s to %s",
                   format_growth(&f->notation, change_exact_growth(change)).text,
                   novelty ? novelty : format_change(change_percent(change, growth)).text,
                   format_amount(&f->notation, change_exact_value(change, OLD)).text,
                   format_amount(&f->notation, change_exact_value(change, NEW)).text);
        if (row != TOTAL_ROW)
            describe_origins(f, row, outcome->rule.measure, escape, out);
        out_char(out, '\n');
    }
    if (told < rows->len)
        out_printf(out, "%sand %zu more\n", bullet, rows->len - told);
}

static void describe_doubt(const struct findings *f, enum doubt doubt, struct out *out)
{
    if (doubt == DOUBT_MACHINE)
        out_printf(out,
                   "everything slowed alike (%s), as a busy machine would make it; "
                   "record several runs a side\n",
                   format_change(100 * (f->gate.slowdown - 1)).text);
    else if (doubt == DOUBT_SPREAD)
        out_puts(out, "measured times vary even if the code is the same; record at least three "
                      "runs a side\n");
    else if (doubt == DOUBT_CALLER)
        out_puts(out, "the growth is on a new path, and its caller is too noisy to show whether "
                      "the cost only moved; record more runs\n");
    else
        out_puts(out, "the total cannot be judged, because the sides did different amounts of "
                      "work; fix the count, as -benchtime=1000x does\n");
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
    out_puts(out, format_growth(&f->notation, amount_real(outcome->detectable)).text);
    if (isfinite(percent))
        out_printf(out, " (%s)", format_change(percent).text);
    out_char(out, '\n');
}

void describe_outcome(const struct findings *f, const struct outcome *outcome, const char *bullet,
                      escaper *escape, struct out *out)
{
    if (outcome->tripped.len) {
        describe_rows(f, outcome, &outcome->tripped, bullet, escape, out);
        return;
    }
    if (outcome->doubt) {
        out_puts(out, bullet);
        describe_doubt(f, outcome->doubt, out);
        describe_rows(f, outcome, &outcome->unsure, bullet, escape, out);
        return;
    }
    describe_rows(f, outcome, &outcome->moved, bullet, escape, out);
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
    static const struct {
        const char *word;
        enum style style;
    } heads[] = {
        [VERDICT_PASSED] = {"pass ", STYLE_SHRANK},
        [VERDICT_UNSURE] = {"unsure ", STYLE_GREW},
        [VERDICT_FAILED] = {"FAIL ", STYLE_HOT},
    };
    vec_for_each (outcome, &f->gate.outcomes) {
        const enum verdict verdict = outcome_verdict(outcome);
        out_style_begin(out, heads[verdict].style);
        out_puts(out, heads[verdict].word);
        out_text(out, outcome->rule.text);
        out_style_end(out, heads[verdict].style);
        out_puts(out, verdict == VERDICT_PASSED && outcome->blind ? BLIND_PASS "\n" : "\n");
        describe_outcome(f, outcome, "     ", out_text, out);
    }
}
