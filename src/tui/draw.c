#include "tui/draw.h"

#include "report/flame/flames.h"

enum { DARK_INK = 0x1c1d21, WHEEL_ROWS = 3 };

const struct pen PLAIN_PEN = {0}, BOLD_PEN = {.style = PEN_BOLD}, MUTED_PEN = {.style = PEN_DIM};
const struct pen WARNING_PEN = {0xd75f00, .colorless_style = PEN_BOLD};
const struct pen SELECTED_PEN = {0xffffff, 0x5f0087, PEN_BOLD, PEN_REVERSE};
const struct pen MATCH_PEN = {DARK_INK, 0xffff00, .colorless_style = PEN_BOLD | PEN_UNDERLINE};

struct pen pen_on(uint32_t paper)
{
    return (struct pen){DARK_INK, .paper = paper};
}

struct pen pen_for_change(double change)
{
    /* A terminal's nearest colour to a pale red would be tan, unless it has as much blue as green.
     */
    const uint32_t color = diff_color(change), green = color >> 8 & 0xff;
    return pen_on(change > 0 ? (color & ~0xffU) | green : color);
}

struct pen pen_for_value(const struct view *view, int64_t value)
{
    /* The page's red and blue, darkened, since here they colour text and not its background. */
    static const struct pen pens[] = {
        [STYLE_WARM] = {.ink = 0xaf8700},
        [STYLE_HOT] = {0xd75f00, .style = PEN_BOLD},
        [STYLE_GREW] = {.ink = 0xd75f5f},
        [STYLE_SHRANK] = {.ink = 0x0070ff},
    };
    return pens[heat_of(view, value)];
}

static int put_what_fits(struct line_pen *line, struct pen pen, struct str text, int room)
{
    const int used = screen_put(line->row, line->column, room, pen, &text);
    line->column += used;
    return used;
}

static struct str ellipsis(void)
{
    return str_of(screen_glyph("\u2026", "~"));
}

void put_text(struct line_pen *line, struct pen pen, struct str text)
{
    const int room = line->end - line->column;
    const bool fits = screen_width(text) <= room;
    put_what_fits(line, pen, text, room - !fits);
    if (!fits && room > 0)
        put_what_fits(line, pen, ellipsis(), 1);
}

void put_format(struct line_pen *line, struct pen pen, const char *format, ...)
{
    AUTO_OUT struct out text = {0};
    va_list args;
    va_start(args, format);
    out_vprintf(&text, format, args);
    va_end(args);
    put_text(line, pen, out_contents(&text));
}

void put_name(struct line_pen *line, struct pen pen, struct str name)
{
    int excess = screen_width(name) - (line->end - line->column);
    if (excess > 0)
        excess += put_what_fits(line, pen, ellipsis(), line->end - line->column);
    while (excess > 0 && name.len) {
        const size_t length = MAX(utf8_sequence_length(name), 1);
        excess -= screen_width(str_take(name, length));
        name = str_drop(name, length);
    }
    put_text(line, pen, name);
}

void put_at_end(struct line_pen *line, struct pen pen, struct str text, int spare)
{
    const int width = screen_width(text);
    if (line->column + spare + width > line->end)
        return;
    line->end -= width;
    screen_put(line->row, line->end, width, pen, &text);
}

void put_rest(struct line_pen *line, struct pen pen)
{
    screen_fill(line->row, line->column, line->end - line->column, pen);
    line->column = line->end;
}

void put_rule(struct line_pen line, struct pen pen, struct str title)
{
    const struct str dash = str_of(screen_glyph("\u2500", "-"));
    put_text(&line, MUTED_PEN, dash);
    if (title.len) {
        put_text(&line, PLAIN_PEN, STR(" "));
        put_text(&line, pen, title);
        put_text(&line, PLAIN_PEN, STR(" "));
    }
    while (line.column < line.end)
        put_text(&line, MUTED_PEN, dash);
}

int put_wrapped(struct area area, struct pen pen, struct str text, bool measure_only)
{
    enum { OFF_SCREEN = -1 };
    int rows = 0;
    for (; rows < area.height && (text.len || !rows); rows++) {
        struct line_pen line = line_of(area, rows);
        if (rows + 1 == area.height && !measure_only)
            put_text(&line, pen, text);
        else
            screen_put(measure_only ? OFF_SCREEN : line.row, line.column, area.width, pen, &text);
    }
    return rows;
}

struct quantity shown_value(const struct report *report, int64_t value)
{
    return quantity_printf("%s%s", plus_sign(&report->view, value),
                           format_value(&report->notation, value).text);
}

void put_cost_columns(struct line_pen *line, struct pen pen, const struct report *report,
                      int64_t value)
{
    put_format(line, pen, "%10s %7s", value ? shown_value(report, value).text : ".",
               value ? format_percent(value, report->view.total).text : "");
}

void put_share(struct line_pen *line, const struct report *report, const char *title, int64_t value)
{
    put_text(line, MUTED_PEN, str_of(title));
    const struct pen pen = pen_for_value(&report->view, value);
    put_format(line, pen, "%s", shown_value(report, value).text);
    if (value)
        put_format(line, pen, " %s", format_share(&report->view, value).text);
}

void put_costs(struct line_pen *line, const struct report *report, const struct cost *cost)
{
    put_share(line, report, "flat ", weight_value(&report->view, cost->flat));
    put_share(line, report, "  cum ", weight_value(&report->view, cost->cum));
}

int list_place(struct list *list, struct area area)
{
    const size_t height = (size_t)MAX(area.height, 1);
    list->area = area;
    list->cursor = MIN(list->cursor, MAX(list->count, 1) - 1);
    if (list->has_jumped && (list->cursor < list->first || list->cursor - list->first >= height))
        list->first = list->cursor - MIN(list->cursor, height / 2);
    list->has_jumped = false;
    /* A few rows stay in sight beyond the cursor. */
    const size_t margin = MIN(2, (height - 1) / 2);
    list->first = MIN(list->first, list->cursor - MIN(list->cursor, margin));
    if (list->cursor + margin >= list->first + height)
        list->first = list->cursor + margin + 1 - height;
    list->first = MIN(list->first, list->count - MIN(list->count, height));
    return (int)MIN(list->count - list->first, (size_t)MAX(area.height, 0));
}

void list_jump(struct list *list, size_t cursor)
{
    list->cursor = cursor;
    list->has_jumped = true;
}

bool list_move(struct list *list, struct gesture event)
{
    const int64_t page = MAX(list->area.height - 1, 1), last = (int64_t)list->count - 1;
    int64_t cursor = (int64_t)list->cursor;
    switch (event.key) {
    case PRESS_UP:
    case PRESS_DOWN:
        cursor += event.key == PRESS_UP ? -1 : 1;
        break;
    case PRESS_PAGE_UP:
    case PRESS_PAGE_DOWN:
        cursor += event.key == PRESS_PAGE_UP ? -page : page;
        break;
    case PRESS_WHEEL_UP:
    case PRESS_WHEEL_DOWN:
        cursor += event.key == PRESS_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS;
        break;
    case PRESS_HOME:
    case PRESS_END:
        cursor = event.key == PRESS_HOME ? 0 : last;
        break;
    case PRESS_CLICK:
        if (!area_holds(list->area, event))
            return false;
        cursor = (int64_t)list->first + event.row - list->area.row;
        break;
    default:
        return false;
    }
    list->cursor = (size_t)MAX(MIN(cursor, last), 0);
    return true;
}

struct area take_top(struct area *area, int height)
{
    const struct area top = {area->row, area->column, MIN(height, area->height), area->width};
    area->row += top.height;
    area->height -= top.height;
    return top;
}

struct area take_bottom(struct area *area, int height)
{
    height = MIN(height, area->height);
    area->height -= height;
    return (struct area){area->row + area->height, area->column, height, area->width};
}
