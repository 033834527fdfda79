/* -compare for people: as text, and as Markdown. */
#include "report/compare.h"
#include "report/markdown.h"

enum { VALUE_WIDTH = 10, PERCENT_WIDTH = 8, VERDICT_WIDTH = 7 };
enum { NAME_COLUMN = 3 * (VALUE_WIDTH + 1) + PERCENT_WIDTH + VERDICT_WIDTH + 4 };

static void write_cell(struct out *out, const struct quantity *cell, size_t width)
{
    out_pad(out, utf8_length(quantity_str(cell)), width);
    out_str(out, quantity_str(cell));
    out_char(out, ' ');
}

static void write_line(const struct findings *f, uint32_t row, const struct change *change,
                       struct str name, struct out *out)
{
    const struct change_cells cells = change_cells(f, row, change);
    const enum style style = !change->beyond_noise       ? STYLE_DIM
                             : change_growth(change) > 0 ? STYLE_GREW
                                                         : STYLE_SHRANK;
    out_style_begin(out, style);
    write_cell(out, &cells.old, VALUE_WIDTH);
    write_cell(out, &cells.new, VALUE_WIDTH);
    write_cell(out, &cells.difference, VALUE_WIDTH);
    write_cell(out, &cells.percent, PERCENT_WIDTH);
    out_printf(out, " %-*s  ", VERDICT_WIDTH, change_verdict(change));
    out_text(out, name);
    out_style_end(out, style);
    out_char(out, '\n');
}

static void write_caller(const struct findings *f, const struct compared_row *row, escaper *escape,
                         struct out *out)
{
    out_printf(out, "%s via ", format_growth(f, row->caller_growth).text);
    escape(out, compared_label(&f->comparison, row->caller));
}

void compare_write_text(const struct findings *f, struct out *out)
{
    const struct comparison *c = &f->comparison;
    if (!f->options->compact_labels)
        describe_sides(f, "", out_text, out);
    legend_filters(f->options, out);
    out_puts(out, f->measure == MEASURE_CUM ? "   old cum    new cum" : "  old flat   new flat");
    out_puts(out, "       diff   change  verdict\n");
    write_line(f, TOTAL_ROW, &c->total, STR("(total)"), out);
    vec_for_each (index, &f->shown) {
        const struct compared_row *row = &c->rows.items[*index];
        write_line(f, *index, &row->changes[f->measure], compared_label(c, *index), out);
        if (row->caller != NO_INDEX) {
            out_repeat(out, ' ', NAME_COLUMN + 2);
            write_caller(f, row, out_text, out);
            out_char(out, '\n');
        }
    }
    describe_omissions(f, "", out);
    out_puts(out, f->outcomes.len ? "\n" : "");
    describe_gate(f, out);
}

static void write_table_cells(const struct findings *f, uint32_t row, const struct change *change,
                              struct out *page)
{
    const struct change_cells cells = change_cells(f, row, change);
    const char *emphasis = change->beyond_noise && change_growth(change) > 0 ? "**" : "";
    out_printf(page, "| %s | %s | %s | %s | %s%s%s | ", cells.old.text, cells.new.text,
               cells.difference.text, cells.percent.text, emphasis, change_verdict(change),
               emphasis);
}

static void write_table(const struct findings *f, struct out *page)
{
    const struct comparison *c = &f->comparison;
    const char *measure = measure_name(f->measure);
    out_printf(page, "| old %s | new %s | diff | change | verdict | name | largest source |\n",
               measure, measure);
    out_puts(page, "|--:|--:|--:|--:|:--|:--|:--|\n");
    write_table_cells(f, TOTAL_ROW, &c->total, page);
    out_puts(page, "total | |\n");
    size_t written = 0;
    for (; written < f->shown.len && !markdown_is_full(page); written++) {
        const uint32_t index = f->shown.items[written];
        const struct compared_row *row = &c->rows.items[index];
        write_table_cells(f, index, &row->changes[f->measure], page);
        out_markdown_cell(page, compared_label(c, index));
        out_puts(page, " | ");
        if (row->caller != NO_INDEX)
            write_caller(f, row, out_markdown_cell, page);
        out_puts(page, " |\n");
    }
    out_markdown_omitted(page, f->shown.len - written);
}

void compare_write_markdown(const struct findings *f, struct out *out)
{
    AUTO_OUT struct out page = {0};
    out_puts(&page, !f->outcomes.len ? "### Profile comparison\n\n"
                    : f->tripped     ? "### Profile comparison: failed\n\n"
                                     : "### Profile comparison: passed\n\n");
    vec_for_each (outcome, &f->outcomes) {
        out_puts(&page, outcome->tripped.len ? "- **FAIL** " : "- pass ");
        out_markdown_code(&page, outcome->rule.text);
        out_char(&page, '\n');
        if (!markdown_is_full(&page))
            describe_outcome(f, outcome, "  - ", out_markdown_code, &page);
    }
    out_puts(&page, f->outcomes.len ? "\n" : "");
    markdown_filters(f->options, &page);
    write_table(f, &page);
    out_char(&page, '\n');
    describe_omissions(f, "- ", &page);
    if (!f->options->compact_labels)
        describe_sides(f, "- ", out_markdown_code, &page);
    out_str(out, out_contents(&page));
}
