#include "encode/sheet.h"

#include "encode/csv.h"
#include "encode/markdown.h"

static bool is_numeric(enum column_type type)
{
    return type < COLUMN_FLAG;
}

static bool is_name(enum column_type type)
{
    return type >= COLUMN_NAME;
}

/* Steps through the columns that the format has, in its order. */
struct column_walk {
    const struct sheet *sheet;
    size_t step; /* people's formats go over the list twice, and take the names the second time */
    size_t index, seen;
    const struct sheet_column *column;
};

static bool next_column(struct column_walk *walk)
{
    const struct sheet *sheet = walk->sheet;
    const size_t count = sheet->column_count;
    const bool names_last = 1U << sheet->format & FOR_PEOPLE;
    while (walk->step < (names_last ? 2 * count : count)) {
        const bool second_time = walk->step >= count;
        walk->index = walk->step++ - (second_time ? count : 0);
        walk->column = &sheet->columns[walk->index];
        if (walk->column->formats & 1U << sheet->format &&
            (!names_last || is_name(walk->column->type) == second_time))
            return ++walk->seen;
    }
    return false;
}

static const char *title_of(const struct sheet_column *column)
{
    return column->title ? column->title : column->key;
}

/* What people see of any cell but a name. The result may live in `buffer`. */
static struct str shown_text(const struct sheet *sheet, enum column_type type,
                             const struct cell *cell, struct quantity *buffer)
{
    if (cell->instead)
        return str_of(cell->instead);
    switch (type) {
    case COLUMN_VALUE:
        *buffer = format_value(&sheet->notation, cell->stored);
        break;
    case COLUMN_SHARE:
        *buffer = format_percent(cell->stored, sheet->total);
        break;
    case COLUMN_AMOUNT:
        *buffer = format_amount(&sheet->notation, cell->number);
        break;
    case COLUMN_GROWTH:
        *buffer = format_growth(&sheet->notation, cell->number);
        break;
    case COLUMN_CHANGE:
        *buffer = format_change(cell->number.near);
        break;
    case COLUMN_FLAG:
        return cell->stored ? STR("yes") : STR("no");
    default:
        return cell->text;
    }
    return quantity_str(buffer);
}

/* What programs get of a numeric cell. */
static amount exact_number(const struct sheet *sheet, enum column_type type,
                           const struct cell *cell)
{
    if (type == COLUMN_VALUE)
        return scaled_value(sheet->scaling, cell->stored);
    if (type != COLUMN_SHARE)
        return cell->number;
    return amount_over(amount_times(amount_whole(cell->stored), amount_real(100)),
                       amount_whole(sheet->total));
}

static void write_name(const struct cell *cell, void (*escape)(struct out *, struct str),
                       struct out *out)
{
    out_puts(out, str_of(cell->before).ptr);
    if (cell->instead)
        out_puts(out, cell->instead);
    else if (cell->text.ptr)
        escape(out, cell->text);
    out_puts(out, str_of(cell->after).ptr);
}

/* A line of text. Spaces are owed until something follows them, so that no line ends in any. */
struct text_line {
    struct out *out;
    size_t owed, width;
};

/* Numbers align right, one space apart. All else aligns left, two spaces from what came before. */
static void begin_text_cell(struct text_line *line, const struct column_walk *walk, size_t used)
{
    const struct sheet_column *column = walk->column;
    const size_t gap = walk->seen == 1 ? 0 : is_numeric(column->type) ? 1 : 2;
    const size_t padding = column->width > used ? column->width - used : 0;
    out_repeat(line->out, ' ', line->owed + gap + (is_numeric(column->type) ? padding : 0));
    line->owed = is_numeric(column->type) ? 0 : padding;
    line->width += gap + column->width;
}

static void write_text_heading(const struct sheet *sheet)
{
    struct text_line line = {.out = sheet->out};
    for (struct column_walk walk = {sheet}; next_column(&walk);) {
        if (is_name(walk.column->type) && !walk.column->width)
            continue;
        const struct str title = str_of(title_of(walk.column));
        begin_text_cell(&line, &walk, text_width(title));
        out_text(sheet->out, title);
    }
    out_char(sheet->out, '\n');
}

static void write_text_row(const struct sheet *sheet, enum style style, const struct cell *cells)
{
    struct out *out = sheet->out;
    struct text_line line = {.out = out};
    out_style_begin(out, style);
    for (struct column_walk walk = {sheet}; next_column(&walk);) {
        const enum column_type type = walk.column->type;
        const struct cell *cell = &cells[walk.index];
        if (type == COLUMN_NAME) {
            begin_text_cell(&line, &walk, walk.column->width ? text_width(cell->text) : 0);
            write_name(cell, out_text, out);
        } else if (type != COLUMN_REMARK) {
            struct quantity buffer;
            const struct str text = shown_text(sheet, type, cell, &buffer);
            begin_text_cell(&line, &walk, utf8_length(text));
            out_str(out, text);
        }
    }
    out_style_end(out, style);
    out_char(out, '\n');
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        if (column->type == COLUMN_REMARK && column->formats & IN_TEXT && cells[i].text.ptr) {
            out_repeat(out, ' ', line.width + 2);
            write_name(&cells[i], out_text, out);
            out_char(out, '\n');
        }
    }
}

static void write_markdown_heading(const struct sheet *sheet)
{
    for (struct column_walk walk = {sheet}; next_column(&walk);)
        out_printf(sheet->out, "| %s ", title_of(walk.column));
    out_puts(sheet->out, "|\n");
    for (struct column_walk walk = {sheet}; next_column(&walk);)
        out_puts(sheet->out, is_numeric(walk.column->type) ? "|--:" : "|:--");
    out_puts(sheet->out, "|\n");
}

static void write_markdown_row(const struct sheet *sheet, const struct cell *cells)
{
    struct out *out = sheet->out;
    for (struct column_walk walk = {sheet}; next_column(&walk);) {
        const struct cell *cell = &cells[walk.index];
        struct quantity buffer;
        out_puts(out, cell->strong ? "| **" : "| ");
        if (is_name(walk.column->type))
            write_name(cell, out_markdown_cell, out);
        else
            out_str(out, shown_text(sheet, walk.column->type, cell, &buffer));
        out_puts(out, cell->strong ? "** " : " ");
    }
    out_puts(out, "|\n");
}

static void write_csv_heading(const struct sheet *sheet)
{
    struct csv csv = {.out = sheet->out};
    for (struct column_walk walk = {sheet}; next_column(&walk);)
        csv_text(&csv, str_of(walk.column->key));
    csv_end_row(&csv);
}

static void write_csv_row(const struct sheet *sheet, const struct cell *cells)
{
    struct csv csv = {.out = sheet->out};
    for (struct column_walk walk = {sheet}; next_column(&walk);) {
        const enum column_type type = walk.column->type;
        const struct cell *cell = &cells[walk.index];
        if (is_numeric(type))
            csv_number(&csv, exact_number(sheet, type, cell));
        else if (type == COLUMN_FLAG)
            csv_text(&csv, cell->stored ? STR("true") : STR("false"));
        else
            csv_text(&csv, cell->text.ptr ? cell->text : STR(""));
    }
    csv_end_row(&csv);
}

static void close_json_row(struct sheet *sheet)
{
    if (sheet->row_is_open)
        json_close(sheet->json, '}');
    sheet->row_is_open = false;
}

static void write_json_row(struct sheet *sheet, const struct cell *cells)
{
    struct json *json = sheet->json;
    close_json_row(sheet);
    json_open(json, NULL, '{');
    sheet->row_is_open = true;
    for (struct column_walk walk = {sheet}; next_column(&walk);) {
        const enum column_type type = walk.column->type;
        const char *key = walk.column->key;
        const struct cell *cell = &cells[walk.index];
        if (type == COLUMN_CHANGE)
            json_double(json, key, cell->number.near);
        else if (is_numeric(type))
            json_number(json, key, exact_number(sheet, type, cell));
        else if (type == COLUMN_FLAG)
            json_bool(json, key, cell->stored);
        else if (cell->text.ptr)
            json_string(json, key, cell->text);
        else
            json_null(json, key);
        if (cell->place)
            json_code_place(json, cell->place);
    }
}

void sheet_begin(struct sheet *sheet, const char *key)
{
    switch (sheet->format) {
    case FORMAT_TEXT:
        write_text_heading(sheet);
        break;
    case FORMAT_JSON:
        json_open(sheet->json, key, '[');
        break;
    case FORMAT_CSV:
        write_csv_heading(sheet);
        break;
    case FORMAT_MARKDOWN:
        sheet->notation = markdown_notation(sheet->notation);
        write_markdown_heading(sheet);
        break;
    }
}

void sheet_row(struct sheet *sheet, enum style style, const struct cell *cells)
{
    switch (sheet->format) {
    case FORMAT_TEXT:
        write_text_row(sheet, style, cells);
        break;
    case FORMAT_JSON:
        write_json_row(sheet, cells);
        break;
    case FORMAT_CSV:
        write_csv_row(sheet, cells);
        break;
    case FORMAT_MARKDOWN:
        if (markdown_is_full(sheet->out))
            sheet->omitted++;
        else
            write_markdown_row(sheet, cells);
        break;
    }
}

void sheet_end(struct sheet *sheet)
{
    if (sheet->format == FORMAT_JSON) {
        close_json_row(sheet);
        json_close(sheet->json, ']');
    } else if (sheet->omitted) {
        out_printf(sheet->out, "\n%zu more %s not fit.\n", sheet->omitted,
                   sheet->omitted == 1 ? "row does" : "rows do");
    }
}
