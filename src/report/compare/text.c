/* -compare for people: as text, and as Markdown. */
#include "encode/markdown.h"
#include "report/compare/compare.h"

void compare_write_text(const struct findings *f, struct out *out)
{
    if (!f->options->compact_labels)
        describe_sides(f, "", out_text, out);
    legend_filters(f->options, out);
    compare_write_rows(f, out, NULL);
    describe_omissions(f, "", out);
    out_puts(out, f->gate.outcomes.len ? "\n" : "");
    describe_gate(f, out);
}

/* The verdict, and under each rule the functions and lines to look at. The worst rules come first.
 */
static void write_verdicts(const struct findings *f, struct out *out)
{
    static const char *const words[] = {
        [VERDICT_PASSED] = "pass", [VERDICT_UNSURE] = "**unsure**", [VERDICT_FAILED] = "**FAIL**"};
    const struct gate *gate = &f->gate;
    const struct view *view = &f->comparison.set.view;
    out_printf(out, ": %s%s (", verdict_name(gate->verdict),
               gate->verdict == VERDICT_PASSED && gate->is_blind ? BLIND_PASS : "");
    out_markdown_code(out, view_string(view, view_column(view)->type));
    out_puts(out, ")\n\n");
    for (int verdict = VERDICT_FAILED; verdict >= VERDICT_PASSED; verdict--) {
        vec_for_each (outcome, &gate->outcomes) {
            if ((int)outcome_verdict(outcome) != verdict)
                continue;
            out_printf(out, "- %s ", words[verdict]);
            out_markdown_code(out, outcome->rule.text);
            out_char(out, '\n');
            if (!markdown_is_full(out))
                describe_outcome(f, outcome, "  - ", out_markdown_code, out);
        }
    }
}

void compare_write_markdown(const struct findings *f, struct out *out)
{
    const bool is_gate = f->gate.outcomes.len;
    out_puts(out, "### Profile comparison");
    if (is_gate)
        write_verdicts(f, out);
    out_puts(out, is_gate ? "\n" : "\n\n");
    markdown_filters(f->options, out);
    if (!f->options->compact_labels) {
        out_puts(out,
                 is_gate ? "<details><summary>The runs, and all that changed</summary>\n\n" : "");
        describe_sides(f, "- ", out_markdown_code, out);
        out_char(out, '\n');
    }
    compare_write_rows(f, out, NULL);
    out_char(out, '\n');
    describe_omissions(f, "- ", out);
    out_puts(out, is_gate && !f->options->compact_labels ? "\n</details>\n" : "");
}
