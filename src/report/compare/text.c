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
    out_puts(out, f->outcomes.len ? "\n" : "");
    describe_gate(f, out);
}

void compare_write_markdown(const struct findings *f, struct out *out)
{
    out_puts(out, !f->outcomes.len ? "### Profile comparison\n\n"
                  : f->tripped     ? "### Profile comparison: failed\n\n"
                                   : "### Profile comparison: passed\n\n");
    vec_for_each (outcome, &f->outcomes) {
        out_puts(out, outcome->tripped.len ? "- **FAIL** " : "- pass ");
        out_markdown_code(out, outcome->rule.text);
        out_char(out, '\n');
        if (!markdown_is_full(out))
            describe_outcome(f, outcome, "  - ", out_markdown_code, out);
    }
    out_puts(out, f->outcomes.len ? "\n" : "");
    markdown_filters(f->options, out);
    compare_write_rows(f, out, NULL);
    out_char(out, '\n');
    describe_omissions(f, "- ", out);
    if (!f->options->compact_labels)
        describe_sides(f, "- ", out_markdown_code, out);
}
