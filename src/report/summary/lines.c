/* A summary's rows as text that fits one screen, as Markdown and as CSV. */
#include <math.h>

#include "encode/markdown.h"
#include "report/summary/rows.h"

enum { HEIGHT = 45, WIDTH = 120, VALUE_WIDTH = 10 };

static struct quantity section_title(const struct summary *s, enum section section)
{
    static const char *const titles[SECTIONS] = {
        [RUNTIME] = "The runtime, wherever it was called from",
        [OWN] = "Goroutines, by where they are",
        [OTHERS] = "Stacks without your own code, by their outermost frame",
        [LABELS] = "Labels",
    };
    if (section == OWN && !s->digest.is_goroutines)
        return quantity_printf("Your own code, with the libraries that it calls: %.1f%%",
                               percent_in(&s->digest, s->digest.own_sum));
    if (section != CHANGES)
        return quantity_printf("%s", titles[section]);
    const char *certainty =
        comparison_lacks_spread(&s->comparison) ? ", perhaps by chance" : " beyond noise";
    if (s->more_changes)
        return quantity_printf("The largest of %zu changes%s, with libraries charged to callers",
                               s->changes.len + s->more_changes, certainty);
    return quantity_printf("What changed%s, with libraries charged to their callers", certainty);
}

/* Writes as much of the text as fits in `width` columns, with tabs as spaces. Returns its width. */
static size_t out_clipped(struct out *out, struct str text, size_t width)
{
    AUTO_FREE char *copy = mem_alloc(text.len + 1, 1);
    for (size_t i = 0; i < text.len; i++)
        copy[i] = *(text.ptr[i] == '\t' ? " " : &text.ptr[i]);
    text.ptr = copy;
    const bool is_cut = text_width(text) > width;
    text = is_cut ? text_head(text, width - 1) : text;
    out_text(out, text);
    out_puts(out, is_cut ? "\u2026" : "");
    return text_width(text) + is_cut;
}

static struct quantity value_text(const struct outline *outline, const struct row *row)
{
    const struct summary *s = outline->s;
    const struct notation notation =
        markdown_notation(row->section == CHANGES ? s->change_notation : s->report.notation);
    return !row->has_value
               ? (struct quantity){0}
               : (row->section == CHANGES ? format_growth : format_amount)(&notation, row->value);
}

static struct quantity percent_text(const struct row *row)
{
    return !row->has_value           ? (struct quantity){0}
           : row->section == CHANGES ? format_change(row->percent)
                                     : quantity_printf("%.1f%%", row->percent);
}

static void write_text_row(const struct outline *outline, const struct row *row, struct out *out)
{
    const struct quantity numbers =
        quantity_printf("%*s %7s  %s", VALUE_WIDTH, value_text(outline, row).text,
                        percent_text(row).text, row->is_indented ? "  " : "");
    const size_t room = WIDTH - numbers.len;
    out_str(out, quantity_str(&numbers));
    out_style_begin(out, row->is_indented ? STYLE_DIM : STYLE_PLAIN);
    const size_t used =
        out_clipped(out, row->name, row->note.len ? MIN(room - 8, NAME_WIDTH) : room);
    out_style_end(out, row->is_indented ? STYLE_DIM : STYLE_PLAIN);
    if (row->note.len) {
        out_puts(out, "  ");
        out_clipped(out, row->note, room - used - 2);
    }
    out_char(out, '\n');
}

static void write_title(const char *title, struct out *out)
{
    out_char(out, '\n');
    out_style_begin(out, STYLE_BOLD);
    out_puts(out, title);
    out_style_end(out, STYLE_BOLD);
    out_char(out, '\n');
}

/* A shell joins the lines again, if they are broken outside quotes. False if that cannot be done.
 */
static bool wrap_command(struct str command, struct out *out)
{
    enum { ROOM = WIDTH - 3 };
    for (const char *indent = "  "; command.len; indent = "") {
        size_t end = 0, word_end = 0;
        bool quoted = false;
        for (size_t at = 1; at <= MIN(command.len, ROOM); at++) {
            const char c = command.ptr[at - 1];
            quoted ^= c == '\'' && (quoted || at < 2 || command.ptr[at - 2] != '\\');
            end = quoted || c == '\\' ? end : at;
            word_end = !quoted && c == ' ' && at > ROOM / 2 ? at : word_end;
        }
        if (!end)
            return false;
        end = end < command.len && word_end ? word_end : end;
        out_printf(out, "%s%.*s%s\n", indent, (int)end, command.ptr, end < command.len ? "\\" : "");
        command = str_drop(command, end);
    }
    return true;
}

static size_t count_lines(const struct out *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->len; i++)
        count += text->data[i] == '\n';
    return count;
}

static void write_commands(const struct summary *s, struct out *out)
{
    enum { MOST_LINES = 8 };
    vec_for_each (command, &s->commands) {
        const size_t before = out->len;
        if (!before)
            write_title("To look closer", out);
        if (!wrap_command(str_of(*command), out) || count_lines(out) > MOST_LINES)
            out->len = before;
    }
}

static void write_text(const struct summary *s, struct out *out)
{
    AUTO_OUT struct out about = {0}, filters = {0}, commands = {.color = out->color};
    summary_describe(s, out_text, &about);
    legend_filters(s->report.options, &filters);
    for (struct str rest = out_contents(&filters), line;
         rest.len && str_next_field(&rest, '\n', &line);)
        out_printf(&about, "%.*s%c", STR_ARG(str_trim(line)), rest.len ? ' ' : '\n');
    write_commands(s, &commands);
    AUTO_OUTLINE struct outline outline;
    outline_init(&outline, s, HEIGHT - count_lines(&about) - count_lines(&commands));

    for (struct str rest = out_contents(&about), line;
         rest.len && str_next_field(&rest, '\n', &line);) {
        out_clipped(out, line, WIDTH);
        out_char(out, '\n');
    }
    for (enum section section = 0; section < SECTIONS; section++) {
        bool has_title = false;
        vec_for_each (row, &outline.rows) {
            if (row->section != section)
                continue;
            if (!has_title)
                write_title(section_title(s, section).text, out);
            has_title = true;
            write_text_row(&outline, row, out);
        }
    }
    out_str(out, out_contents(&commands));
}

enum { SECTION, NAME, PART, VALUE, PERCENT, UNIT, NOTE, COLUMNS };

static const struct sheet_column columns[COLUMNS] = {
    [SECTION] = {"section", NULL, COLUMN_WORD, IN_CSV},
    [NAME] = {"name", NULL, COLUMN_NAME, IN_ALL},
    [PART] = {"part", NULL, COLUMN_NAME, IN_CSV},
    [VALUE] = {"value", NULL, COLUMN_AMOUNT, IN_ALL},
    [PERCENT] = {"percent", NULL, COLUMN_CHANGE, IN_ALL},
    [UNIT] = {"unit", NULL, COLUMN_WORD, IN_CSV},
    [NOTE] = {"note", NULL, COLUMN_NAME, IN_ALL},
};

static void write_sheet_rows(const struct outline *outline, enum section section,
                             struct sheet *sheet)
{
    static const char *const keys[SECTIONS] = {"change", "runtime", "own", "other", "label"};
    const struct view *view =
        section == CHANGES ? &outline->s->comparison.set.view : &outline->s->digest.view;
    const bool is_csv = outline->format == FORMAT_CSV;
    struct str above = STR("");
    vec_for_each (row, &outline->rows) {
        if (row->section != section)
            continue;
        const struct quantity value = value_text(outline, row), percent = percent_text(row);
        above = row->is_indented ? above : row->name;
        const struct cell cells[COLUMNS] = {
            [SECTION].text = str_of(keys[section]),
            [NAME] = {.text = is_csv ? above : row->name,
                      .before = row->is_indented ? "\u21b3 " : ""},
            [PART].text = row->is_indented ? row->name : STR(""),
            [VALUE] = {.number = row->has_value ? row->value : amount_real(NAN),
                       .instead = value.text},
            [PERCENT] = {.number = amount_real(row->has_value ? row->percent : NAN),
                         .instead = percent.text},
            [UNIT].text = view_string(view, view_column(view)->unit),
            [NOTE].text = row->note.len ? row->note : (struct str){0},
        };
        sheet_row(sheet, STYLE_PLAIN, cells);
    }
}

static void write_markdown(const struct summary *s, struct out *out)
{
    summary_describe(s, out_markdown_code, out);
    out_char(out, '\n');
    markdown_filters(s->report.options, out);
    AUTO_OUTLINE struct outline outline;
    outline_init(&outline, s, HEIGHT);
    for (enum section section = 0; section < SECTIONS; section++) {
        bool any = false;
        vec_for_each (row, &outline.rows)
            any |= row->section == section;
        if (!any)
            continue;
        struct sheet sheet = {FORMAT_MARKDOWN, columns, COLUMNS, .out = out};
        out_printf(out, "**%s**\n\n", section_title(s, section).text);
        sheet_begin(&sheet, "rows");
        write_sheet_rows(&outline, section, &sheet);
        sheet_end(&sheet);
        out_char(out, '\n');
    }
    vec_for_each (command, &s->commands)
        out_printf(out, "%s    %s\n", command == s->commands.items ? "**To look closer**\n\n" : "",
                   *command);
}

void summary_write_lines(const struct summary *s)
{
    const enum data_format format = s->report.options->format;
    if (format != FORMAT_CSV) {
        (format == FORMAT_TEXT ? write_text : write_markdown)(s, s->report.out);
        return;
    }
    struct sheet sheet = {FORMAT_CSV, columns, COLUMNS, .out = s->report.out};
    AUTO_OUTLINE struct outline outline;
    outline_init(&outline, s, SIZE_MAX);
    sheet_begin(&sheet, "rows");
    for (enum section section = 0; section < SECTIONS; section++)
        write_sheet_rows(&outline, section, &sheet);
    sheet_end(&sheet);
}
