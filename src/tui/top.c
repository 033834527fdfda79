/* The rows of -top, beside or above the selected row's callers and callees as -peek gives them. */
#include "query/neighbours.h"
#include "report/flame/flames.h"
#include "tui/explorer.h"
#include "util/task.h"

enum { SIDE_BY_SIDE_WIDTH = 150, LEAST_CALLS_HEIGHT = 6 };
enum { FIRST_RANKED = 1000, RANKING_GROWTH = 30 };
enum part { ROWS, CALLERS, CALLEES, PARTS };

struct top {
    bool is_ranked;
    index_vec rows; /* nodes: the first of the list, as many as row_at() has needed */
    /* The calls of one node; `edges` gives each neighbour's place in `calls`. */
    bool has_calls;
    uint32_t calls_of;
    edge_vec calls;
    index_vec edges[PARTS];
    struct list lists[PARTS];
    enum part focus;
};

static void deinit(void *state)
{
    struct top *t = state;
    vec_deinit(&t->rows);
    vec_deinit(&t->calls);
    for (enum part part = 0; part < PARTS; part++)
        vec_deinit(&t->edges[part]);
}

/* Returns how many rows there are in all. */
static size_t rank_rows(struct scene *scene, size_t limit, index_vec *rows)
{
    const struct ranking ranking = {&scene->nodes, .costs = scene->costs,
                                    .count = scene->nodes.list.len};
    rows->len = 0;
    ranking_candidates(&ranking, scene->options.drop_negative, rows);
    const size_t count = rows->len;
    ranking_sort(&ranking, scene->options.sort == SORT_CUM ? MEASURE_CUM : MEASURE_FLAT, limit,
                 rows);
    return count;
}

/* Sorting half a million rows takes a noticeable time, and few readers go past the first. */
static uint32_t row_at(const struct explorer *e, struct top *t, size_t place)
{
    if (place >= t->rows.len)
        rank_rows(e->scene, place * RANKING_GROWTH, &t->rows);
    return t->rows.items[place];
}

static bool shows_calls(const struct explorer *e, const struct top *t)
{
    return t->has_calls && t->calls_of == e->node;
}

static void prepare(struct explorer *e, void *state, int width)
{
    (void)width;
    struct top *t = state;
    struct scene *scene = e->scene;
    struct list *list = &t->lists[ROWS];
    if (!t->is_ranked && scene_measure(scene)) {
        *list =
            (struct list){rank_rows(scene, FIRST_RANKED, &t->rows), .first = e->scrolls[PANE_TOP]};
        t->is_ranked = true;
    }
    const bool is_listed = list->count && e->node != NO_INDEX &&
                           cost_deserves_row(&scene->costs[e->node], scene->options.drop_negative);
    for (size_t i = 0; is_listed && i < list->count && row_at(e, t, list->cursor) != e->node; i++)
        if (row_at(e, t, i) == e->node)
            list_jump(list, i);
    explorer_select(e, list->count ? row_at(e, t, list->cursor) : NO_INDEX);
    t->focus = shows_calls(e, t) ? t->focus : ROWS;
}

static uint32_t far_end(const struct edge *edge, enum part part)
{
    return part == CALLERS ? edge->caller : edge->callee;
}

static bool elaborate(struct explorer *e, void *state)
{
    struct top *t = state;
    if (e->node == NO_INDEX || shows_calls(e, t))
        return false;
    t->has_calls = false;
    edges_around(&e->scene->nodes, e->node, &t->calls);
    if (task_cancelled())
        return false;
    for (enum part part = CALLERS; part < PARTS; part++) {
        t->edges[part].len = 0;
        for (uint32_t i = 0; i < t->calls.len; i++)
            if (far_end(&t->calls.items[i], part) != e->node)
                vec_push(&t->edges[part], i);
        t->lists[part] = (struct list){.count = t->edges[part].len};
    }
    t->calls_of = e->node;
    return t->has_calls = true;
}

static void put_node(struct explorer *e, struct line_pen *line, struct pen pen, uint32_t node)
{
    put_text(line, pen, STR(" "));
    if (screen_has_color())
        put_text(line, (struct pen){node_color(&e->scene->nodes, node), .paper = pen.paper},
                 str_of(screen_glyph("\u25aa ", "* ")));
    put_name(line, !pen.paper && scene_matches(e->scene, node) ? MATCH_PEN : pen,
             nodes_label(&e->scene->nodes, node));
}

static void draw_rows(struct explorer *e, struct top *t, struct area area)
{
    const struct scene *scene = e->scene;
    const struct view *view = &scene->report.view;
    const bool by_cum = scene->options.sort == SORT_CUM;
    struct line_pen heading = line_of(take_top(&area, 1), 0);
    const char *mark = screen_glyph("\u25be", "v");
    put_format(&heading, by_cum ? MUTED_PEN : BOLD_PEN, "     %sflat   flat%%",
               by_cum ? " " : mark);
    put_format(&heading, by_cum ? BOLD_PEN : MUTED_PEN, "      %scum    cum%%",
               by_cum ? mark : " ");
    struct list *list = &t->lists[ROWS];
    const int count = list_place(list, area);
    e->scrolls[PANE_TOP] = list->first;
    const struct quantity rank =
        quantity_printf("%zu of %zu ", list->cursor + !!count, list->count);
    put_at_end(&heading, MUTED_PEN, quantity_str(&rank), 1);
    for (int i = 0; i < count; i++) {
        const uint32_t node = row_at(e, t, list->first + (size_t)i);
        const int64_t flat = scene_value(scene, scene->costs[node].flat);
        const int64_t cum = scene_value(scene, scene->costs[node].cum);
        const bool selected = node == e->node;
        const struct pen pen = !selected ? PLAIN_PEN : t->focus == ROWS ? SELECTED_PEN : BOLD_PEN;
        struct line_pen line = line_of(area, i);
        put_cost_columns(&line, selected ? pen : pen_for_value(view, flat), &scene->report, flat);
        put_cost_columns(&line, selected || !view->has_negatives ? pen : pen_for_value(view, cum),
                         &scene->report, cum);
        put_node(e, &line, pen, node);
        put_rest(&line, pen);
    }
}

static void draw_calls(struct explorer *e, struct top *t, enum part part, struct area area)
{
    const struct scene *scene = e->scene;
    struct list *list = &t->lists[part];
    const char *word = part == CALLERS ? "caller" : "callee";
    const struct quantity title = shows_calls(e, t) ? quantity_printf("%zu %s%s", list->count, word,
                                                                      list->count == 1 ? "" : "s")
                                                    : quantity_printf("%ss", word);
    put_rule(line_of(take_top(&area, 1), 0), t->focus == part ? BOLD_PEN : MUTED_PEN,
             quantity_str(&title));
    const int count = list_place(list, area);
    for (int i = 0; i < count && shows_calls(e, t); i++) {
        const size_t index = list->first + (size_t)i;
        const struct edge *edge = &t->calls.items[t->edges[part].items[index]];
        const struct pen pen = t->focus == part && index == list->cursor ? SELECTED_PEN : PLAIN_PEN;
        const int64_t value = scene_value(scene, edge->weight);
        struct line_pen line = line_of(area, i);
        put_format(&line, pen, "%10s %7s", shown_value(&scene->report, value).text,
                   format_percent(edge->weight.sum, scene->costs[e->node].cum.sum).text);
        put_node(e, &line, pen, far_end(edge, part));
        put_at_end(&line, pen.paper ? pen : MUTED_PEN, edge->inlined ? STR("inline ") : STR(""), 1);
        put_rest(&line, pen);
    }
}

static void draw(struct explorer *e, void *state, struct area area)
{
    struct top *t = state;
    struct area calls = area;
    if (area.width >= SIDE_BY_SIDE_WIDTH) {
        area.width = area.width * 11 / 20;
        calls.column += area.width + 1;
        calls.width -= area.width + 1;
    } else {
        calls =
            take_bottom(&area, MIN(MAX(area.height * 2 / 5, LEAST_CALLS_HEIGHT), area.height / 2));
    }
    draw_rows(e, t, area);
    if (calls.height < 4)
        return;
    draw_calls(e, t, CALLERS, take_top(&calls, calls.height / 2));
    draw_calls(e, t, CALLEES, calls);
}

static void describe(struct explorer *e, void *state, struct line_pen *line)
{
    (void)state;
    if (e->node != NO_INDEX)
        put_costs(line, &e->scene->report, &e->scene->costs[e->node]);
}

static void enter(struct explorer *e, struct top *t)
{
    if (t->focus == ROWS) {
        explorer_open(e, PANE_SOURCE);
        return;
    }
    const uint32_t edge = t->edges[t->focus].items[t->lists[t->focus].cursor];
    explorer_leave_trail(e);
    explorer_select(e, far_end(&t->calls.items[edge], t->focus));
}

/* The next part, in this direction, that has anything in it. */
static void turn(struct explorer *e, struct top *t, bool backward)
{
    elaborate(e, t);
    do
        t->focus = (t->focus + (backward ? PARTS - 1 : 1)) % PARTS;
    while (t->focus != ROWS && !(shows_calls(e, t) && t->lists[t->focus].count));
}

static void press(struct explorer *e, void *state, struct gesture event)
{
    struct top *t = state;
    const enum part focus = t->focus;
    for (enum part part = 0; part < PARTS && is_mouse(event); part++)
        if (area_holds(t->lists[part].area, event) &&
            (part == ROWS || (shows_calls(e, t) && t->lists[part].count)))
            t->focus = part;
    struct list *list = &t->lists[t->focus];
    const size_t cursor = list->cursor;
    if (event.key == PRESS_ENTER) {
        enter(e, t);
    } else if (event.key == PRESS_LEFT || event.key == PRESS_RIGHT || event.key == '\t') {
        turn(e, t, event.key == PRESS_LEFT);
    } else if (list->count && list_move(list, event)) {
        explorer_select(e, row_at(e, t, t->lists[ROWS].cursor));
        if (event.key == PRESS_CLICK && t->focus == focus && list->cursor == cursor)
            enter(e, t);
    }
}

static bool step(struct explorer *e, void *state, bool backward)
{
    struct top *t = state;
    const size_t count = t->lists[ROWS].count;
    for (size_t i = 1; i <= count; i++) {
        const uint32_t node =
            row_at(e, t, (t->lists[ROWS].cursor + (backward ? count - i : i)) % count);
        if (scene_matches(e->scene, node)) {
            explorer_select(e, node);
            return true;
        }
    }
    return false;
}

const struct pane top_pane = {"Top", sizeof(struct top), deinit, prepare, draw, describe, press,
                              step,  elaborate};
