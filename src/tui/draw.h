/* What the panes draw with: the colours, a line that is written left to right, and lists. */
#pragma once

#include "query/stacks.h"
#include "report/report.h"
#include "tui/screen.h"

/* Text in these is readable on dark and on light backgrounds. */
extern const struct pen PLAIN_PEN, BOLD_PEN, MUTED_PEN, WARNING_PEN, SELECTED_PEN, MATCH_PEN;

/* Dark text on one of the page's pale colours. */
struct pen pen_on(uint32_t paper);
/* The same on a diff's colour; see diff_color(). */
struct pen pen_for_change(double change);
/* For a value: red or blue in a diff, and otherwise by its share of the total. */
struct pen pen_for_value(const struct view *view, int64_t value);

/* The part of one row that is still free. */
struct line_pen {
    int row, column, end;
};

static inline struct line_pen line_of(struct area area, int row)
{
    return (struct line_pen){area.row + row, area.column, area.column + area.width};
}

/* A text that does not fit ends in an ellipsis. */
void put_text(struct line_pen *line, struct pen pen, struct str text);
void put_format(struct line_pen *line, struct pen pen, const char *format, ...) PRINTF_LIKE(3);
/* Loses its start instead, which in a name is only the package's path. */
void put_name(struct line_pen *line, struct pen pen, struct str name);
/* At the right end, which it takes off the line. Nothing, if it would not leave `spare` columns. */
void put_at_end(struct line_pen *line, struct pen pen, struct str text, int spare);
/* Fills the rest of the line. */
void put_rest(struct line_pen *line, struct pen pen);
/* A heading that runs on into a rule. */
void put_rule(struct line_pen line, struct pen pen, struct str title);
/* Returns the rows that the text took, of the area's. With `measure_only`, it draws nothing. */
int put_wrapped(struct area area, struct pen pen, struct str text, bool measure_only);

/* A value in the report's notation, with its sign in a diff. */
struct quantity shown_value(const struct report *report, int64_t value);
/* A value and its share of the total: as two columns, after a title, or for both costs. */
void put_cost_columns(struct line_pen *line, struct pen pen, const struct report *report,
                      int64_t value);
void put_share(struct line_pen *line, const struct report *report, const char *title,
               int64_t value);
void put_costs(struct line_pen *line, const struct report *report, const struct cost *cost);

/* A list that scrolls, with a cursor. */
struct list {
    size_t count, cursor, first;
    bool has_jumped;
    struct area area; /* where it was last drawn */
};

/* Gives the list its area, and scrolls so that the cursor is in it. Returns the rows to draw. */
int list_place(struct list *list, struct area area);
/* Makes the next list_place() put the cursor in the middle, unless it is in sight. */
void list_jump(struct list *list, size_t cursor);
/* Moves the cursor for a vertical key or the mouse. False if the event is none of those. */
bool list_move(struct list *list, struct gesture event);

static inline bool area_holds(struct area area, struct gesture event)
{
    return event.row >= area.row && event.row < area.row + area.height &&
           event.column >= area.column && event.column < area.column + area.width;
}

static inline bool is_mouse(struct gesture event)
{
    return event.key >= PRESS_CLICK;
}

/* Cuts rows off the top or the bottom of `*area`, and returns them. */
struct area take_top(struct area *area, int height);
struct area take_bottom(struct area *area, int height);
