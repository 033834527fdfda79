/* -breakdown for people: the outliers in words, and then a column for each group. */
#include <ctype.h>

#include "encode/markdown.h"
#include "report/series/breakdown.h"

enum {
    CELL_WIDTH = 14,
    TOTAL_WIDTH = 9,
    ROOM_FOR_NAMES = 30,
    USUAL_WIDTH = 120,
    LEAST_COLUMNS = 3,
    MOST_OUTLIERS = 10,
};
enum { NAME, TOTAL, FIXED_COLUMNS };

size_t breakdown_columns_that_fit(const struct report *report)
{
    const size_t width = report->out->columns ? report->out->columns : USUAL_WIDTH;
    const size_t room = width - MIN(width, TOTAL_WIDTH + ROOM_FOR_NAMES);
    return MAX(room / (CELL_WIDTH + 1), LEAST_COLUMNS);
}

static bool is_markdown(const struct breakdown *b)
{
    return b->report->options->format == FORMAT_MARKDOWN;
}

static bool is_outlier(const struct breakdown *b, const struct group *group)
{
    return group->part != NO_INDEX && b->outliers[group->part].row != NO_INDEX;
}

static void write_outliers(struct breakdown *b)
{
    struct out *out = b->report->out;
    void (*escape)(struct out *, struct str) = is_markdown(b) ? out_markdown_code : out_text;
    for (size_t i = 0; i < MIN(b->odd_parts.len, MOST_OUTLIERS); i++) {
        const struct outlier *outlier = &b->outliers[b->odd_parts.items[i]];
        out_puts(out, is_markdown(b) ? "- " : "* ");
        out_style_begin(out, STYLE_HOT);
        escape(out, str_of(b->grid.parts.items[b->odd_parts.items[i]].name));
        out_style_end(out, STYLE_HOT);
        out_printf(out, ": %.1f%% is in ", 100 * outlier->share);
        escape(out, nodes_label(&b->grid.set.nodes, outlier->row));
        out_printf(out, ", against %.1f%% in the others\n", 100 * outlier->usual_share);
    }
    if (b->odd_parts.len > MOST_OUTLIERS)
        out_printf(out, "%s and %zu more, which -format=json lists\n", is_markdown(b) ? "-" : " ",
                   b->odd_parts.len - MOST_OUTLIERS);
    out_puts(out, b->odd_parts.len && is_markdown(b) ? "\n" : "");
}

/* How many bytes of whole words all the parts' names start with, and end with. */
struct trim {
    size_t start, end;
};

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || !isascii(c);
}

static struct trim common_ends(const struct grid *grid)
{
    const struct str first = str_of(vec_last(&grid->parts).name); /* a leftover comes first */
    struct trim trim = {first.len, first.len};
    size_t shortest = first.len, widest = 0;
    vec_for_each (part, &grid->parts) {
        const struct str name = str_of(part->name);
        if (part->is_leftover)
            continue;
        size_t start = 0, end = 0;
        while (start < MIN(trim.start, name.len) && name.ptr[start] == first.ptr[start])
            start++;
        while (end < MIN(trim.end, name.len) &&
               *(str_end(name) - end - 1) == *(str_end(first) - end - 1))
            end++;
        trim = (struct trim){start, end};
        shortest = MIN(shortest, name.len), widest = MAX(widest, text_width(name));
    }
    while (trim.start && is_word_byte(first.ptr[trim.start - 1]))
        trim.start--;
    while (trim.end && is_word_byte(*(str_end(first) - trim.end)))
        trim.end--;
    return widest < CELL_WIDTH || trim.start + trim.end >= shortest ? (struct trim){0} : trim;
}

/* The caller frees it. */
static char *group_title(const struct breakdown *b, const struct group *group, struct trim trim)
{
    struct quantity buffer;
    struct str name = group_name(b, group, &buffer);
    if (group->part != NO_INDEX && !b->grid.parts.items[group->part].is_leftover)
        name = str_drop(str_take(name, name.len - trim.end), trim.start);
    AUTO_OUT struct out title = {0};
    const size_t room = CELL_WIDTH - is_outlier(b, group);
    out_puts(&title, !is_outlier(b, group) ? "" : is_markdown(b) ? "\\*" : "*");
    if (is_markdown(b)) {
        out_markdown_cell(&title, name);
    } else if (text_width(name) > room) {
        out_str(&title, text_head(name, room / 3));
        out_puts(&title, "\u2026");
        out_str(&title, text_tail(name, room - room / 3 - 1));
    } else {
        out_str(&title, name);
    }
    return str_dup(out_contents(&title));
}

/* A value, and its share of the group. */
static struct quantity cell_text(const struct breakdown *b, size_t group, bool is_total)
{
    const double value = b->values[group].near, total = b->groups.items[group].total.near;
    const struct quantity number =
        value == 0 ? quantity_printf(".") : format_amount(&b->report->notation, b->values[group]);
    if (b->reader.counts || b->grid.has_negatives)
        return number;
    const double share = total == 0 ? 0 : 100 * value / total;
    if (is_total || value == 0)
        return quantity_printf(is_markdown(b) ? "%s" : "%s     ", number.text);
    return quantity_printf(share < 9.95 ? "%s %3.1f%%" : "%s %3.0f%%", number.text, share);
}

static void write_row(struct breakdown *b, struct sheet *sheet, uint32_t row)
{
    AUTO_FREE struct cell *cells = mem_zeroed(sheet->column_count, sizeof *cells);
    AUTO_FREE struct quantity *texts = mem_alloc(b->groups.len, sizeof *texts);
    enum style style = STYLE_PLAIN;
    if (row == TOTAL_ROW)
        cells[NAME].instead = "(total)";
    else
        cells[NAME].text = nodes_label(&b->grid.set.nodes, row);
    cells[TOTAL].number = breakdown_read(b, row);
    for (size_t i = 0; i < b->groups.len; i++) {
        const struct group *group = &b->groups.items[i];
        texts[i] = cell_text(b, i, row == TOTAL_ROW);
        cells[FIXED_COLUMNS + i].instead = texts[i].text;
        if (is_outlier(b, group) && b->outliers[group->part].row == row) {
            cells[FIXED_COLUMNS + i].strong = true;
            style = STYLE_HOT;
        }
    }
    sheet_row(sheet, style, cells);
}

void breakdown_write_table(struct breakdown *b)
{
    const size_t parts = b->grid.parts.len, odd = b->odd_parts.len;
    AUTO_OUT struct out about = {0};
    out_printf(&about, "%zu %s by ", parts, parts == 1 ? "group" : "groups");
    (is_markdown(b) ? out_markdown_code : out_text)(&about, str_of(b->report->argument));
    if (odd)
        out_printf(&about, ". %zu %s from the others:", odd, odd == 1 ? "differs" : "differ");
    else if (outliers_can_be_told(&b->grid))
        out_puts(&about, ". None differs from the others beyond noise.");
    series_heading(b->report, &b->grid, out_contents(&about).ptr);
    write_outliers(b);
    if (!parts)
        return;

    CLEANUP(string_list_deinit) string_list titles = {0};
    AUTO_VEC VEC(struct sheet_column) columns = {0};
    vec_push(&columns, (struct sheet_column){"name", NULL, COLUMN_NAME, FOR_PEOPLE});
    vec_push(&columns, (struct sheet_column){"all", NULL, COLUMN_AMOUNT, FOR_PEOPLE, TOTAL_WIDTH});
    const struct trim trim = common_ends(&b->grid);
    vec_for_each (group, &b->groups) {
        vec_push(&titles, group_title(b, group, trim));
        vec_push(&columns, (struct sheet_column){vec_last(&titles), NULL, COLUMN_AMOUNT, FOR_PEOPLE,
                                                 CELL_WIDTH});
    }
    struct sheet sheet = {b->report->options->format, columns.items, columns.len,
                          b->report->notation, .out = b->report->out};
    sheet_begin(&sheet, "rows");
    write_row(b, &sheet, TOTAL_ROW);
    vec_for_each (row, &b->rows)
        write_row(b, &sheet, *row);
    sheet_end(&sheet);
    series_footer(b->report, b->omitted);
}
