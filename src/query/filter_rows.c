/*
 * The filters that take a row by its whole label, and so can pick one line of a function. They are
 * what Focus, Ignore and Hide do to a selection.
 */
#include "query/filters.h"
#include "query/marks.h"
#include "query/nodes.h"

/* The view's nodes at each granularity, made when they are first needed. */
struct rows {
    struct view *view;
    struct nodes by[BY_PACKAGES + 1];
};

static void rows_deinit(struct rows *rows)
{
    for (size_t i = 0; i < COUNT_OF(rows->by); i++)
        nodes_deinit(&rows->by[i]);
}

/* Sets of frames: a flag for each location and, unless `lines` is NULL, for each of its lines. */
struct frame_marks {
    uint8_t *locations;
    bool *lines; /* in the order of the locations, since two of those may share their lines */
};

static bool mark_at(struct rows *rows, enum granularity by, struct str label,
                    struct frame_marks marks, enum mark mark)
{
    const struct profile *p = &rows->view->profile;
    struct nodes *nodes = &rows->by[by];
    if (!nodes->view)
        nodes_init(nodes, rows->view, (struct node_shape){.granularity = by});
    AUTO_FREE bool *named = mem_alloc(nodes->list.len, sizeof *named);
    bool any = false;
    for (uint32_t node = 0; node < nodes->list.len; node++)
        any |= named[node] = str_equal(nodes_label(nodes, node), label);
    for (size_t i = 0, line = 0; any && i < p->locations.len; i++) {
        const struct location_entries *location = &nodes->map.locations.items[i];
        for (uint32_t at = 0; at < location->count; at++, line++) {
            if (!named[entry_id(stack_map_entries(&nodes->map, location)[at])])
                continue;
            marks.locations[i] |= (uint8_t)mark;
            if (marks.lines)
                marks.lines[line] = true;
        }
    }
    return any;
}

/*
 * Marks the frames of the rows with these labels, and returns whether there are any. A label that
 * the query's granularity lacks is tried at the others, so a filter outlasts a change of that.
 */
static bool mark_rows(struct rows *rows, char *const *labels, size_t count,
                      struct frame_marks marks, enum mark mark)
{
    const enum granularity chosen = MAX(rows->view->query->granularity, BY_FUNCTIONS);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        bool found = mark_at(rows, chosen, str_of(labels[i]), marks, mark);
        for (enum granularity by = BY_FUNCTIONS; !found && by <= BY_PACKAGES; by++)
            found = by != chosen && mark_at(rows, by, str_of(labels[i]), marks, mark);
        any |= found;
    }
    return any;
}

/* Removes the flagged lines, and leaves the mark HIDDEN only where no line is left. */
static void hide_lines(struct profile *p, struct frame_marks marks)
{
    vec_own(&p->locations);
    const bool *hidden = marks.lines;
    vec_for_each (location, &p->locations) {
        uint8_t *mark = &marks.locations[location - p->locations.items];
        const struct span old = location->lines;
        if (*mark & HIDDEN) {
            location->lines = (struct span){(uint32_t)p->lines.len, 0};
            for (uint32_t at = 0; at < old.count; at++) {
                if (hidden[at])
                    continue;
                vec_push(&p->lines, p->lines.items[old.first + at]);
                location->lines.count++;
                *mark &= (uint8_t)~HIDDEN;
            }
        }
        hidden += MAX(old.count, 1);
    }
}

void filter_by_row(struct view *view)
{
    struct profile *p = &view->profile;
    const struct query *q = view->query;
    if (!q->focus_row.len && !q->ignore_row.len && !q->hide_row.len)
        return;
    CLEANUP(rows_deinit) struct rows rows = {.view = view};
    AUTO_FREE uint8_t *marks = mem_alloc(p->locations.len, 1);
    const struct frame_marks whole = {.locations = marks};
    bool all_found = true;
    vec_for_each (label, &q->focus_row) {
        memset(marks, 0, p->locations.len);
        all_found &= mark_rows(&rows, label, 1, whole, FOCUSED);
        filter_by_marks(view, marks, false);
    }
    view_note_match(view, "focus_row", q->focus_row.len, all_found);
    if (!q->ignore_row.len && !q->hide_row.len)
        return;

    size_t line_count = 0;
    vec_for_each (location, &p->locations)
        line_count += MAX(location->lines.count, 1);
    AUTO_FREE bool *lines = mem_zeroed(line_count, sizeof *lines);
    const struct frame_marks by_line = {marks, lines};
    memset(marks, FOCUSED, p->locations.len);
    const bool ignores = mark_rows(&rows, q->ignore_row.items, q->ignore_row.len, whole, IGNORED);
    const bool hides = mark_rows(&rows, q->hide_row.items, q->hide_row.len, by_line, HIDDEN);
    view_note_match(view, "ignore_row", q->ignore_row.len, ignores);
    view_note_match(view, "hide_row", q->hide_row.len, hides);
    if (hides)
        hide_lines(p, by_line);
    filter_by_marks(view, marks, hides);
}
