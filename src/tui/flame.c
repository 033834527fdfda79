/* The flame graph, with the roots at the top. Only frames of a column or more are worked out. */
#include <math.h>

#include "report/flame/flames.h"
#include "tui/explorer.h"

enum { FADED_INK = 0x6c6c6c, ROOM_FOR_COSTS = 54 };

/* A branch with its place on the screen. The first box is the whole tree. */
struct box {
    const struct branch *branch;
    uint32_t parent; /* a box; NO_INDEX for the first */
    int row, column, width;
};

struct flame {
    struct call_tree tree;
    VEC(struct box) boxes;  /* in reading order */
    VEC(struct box) crowds; /* each stands for the callees of one box that are too thin to draw */
    index_vec zoom;         /* what the tree was built for */
    int width;
    int zoom_row; /* of the frame that fills the width; those above it are not to scale */
    uint32_t cursor;
    int anchor;       /* the column that moving down keeps to */
    struct list rows; /* its cursor is the selected box's row */
};

static void deinit(void *state)
{
    struct flame *f = state;
    call_tree_deinit(&f->tree);
    vec_deinit(&f->boxes);
    vec_deinit(&f->crowds);
    vec_deinit(&f->zoom);
}

static bool same_keys(const index_vec *a, const index_vec *b)
{
    return a->len == b->len && (!a->len || !memcmp(a->items, b->items, a->len * sizeof *a->items));
}

static uint32_t key_of(struct explorer *e, const struct box *box)
{
    return call_tree_key(&e->scene->nodes, box->branch->node);
}

static void lay_out(struct explorer *e, struct flame *f)
{
    vec_push(&f->boxes, (struct box){&f->tree.all, NO_INDEX, 0, 0, f->width});
    AUTO_VEC index_vec parents = {0}; /* the last box of each row */
    vec_push(&parents, 0);
    double whole = (double)MAX(branch_width(&f->tree.all), 1);
    for (AUTO_TREE_WALK struct tree_walk walk = {&f->tree}; tree_walk_next(&walk);) {
        parents.len = MIN(parents.len, walk.depth + 1);
        const bool is_crowd = walk.branch->node == PRUNED_NODES;
        if (parents.len <= walk.depth || (is_crowd && (int)walk.depth < f->zoom_row))
            continue;
        struct box box = {walk.branch, vec_last(&parents), .row = (int)walk.depth + 1};
        if (!is_crowd && (int)walk.depth == f->zoom_row && walk.depth < f->zoom.len &&
            key_of(e, &box) == f->zoom.items[walk.depth]) {
            f->zoom_row++;
            whole = (double)MAX(branch_width(walk.branch), 1);
        }
        box.column = (int)lround((double)walk.offset / whole * f->width);
        const double end = (double)(walk.offset + branch_width(walk.branch)) / whole * f->width;
        box.width = (int)lround(end) - box.column;
        if (box.width < 1)
            continue;
        f->rows.count = MAX(f->rows.count, (size_t)box.row + 1);
        if (is_crowd) {
            vec_push(&f->crowds, box);
        } else {
            vec_push(&parents, (uint32_t)f->boxes.len);
            vec_push(&f->boxes, box);
        }
    }
}

static void build(struct explorer *e, struct flame *f, int width)
{
    deinit(f);
    *f = (struct flame){.width = width,
                        .rows = {1, .first = e->scrolls[PANE_FLAME], .area = f->rows.area}};
    vec_append(&f->zoom, e->place.zoom.items, e->place.zoom.len);
    call_tree_init(&f->tree, &e->scene->nodes,
                   (struct tree_params){e->scene->options.inverted, .least_share = 1.0 / width,
                                        .max_depth = MAX_FLAME_DEPTH, .zoom = f->zoom.items,
                                        .zoom_depth = (uint32_t)f->zoom.len});
    lay_out(e, f);
}

static void write_path(struct explorer *e, const struct flame *f, uint32_t box, index_vec *path)
{
    path->len = 0;
    uint32_t *key = vec_extend(path, (size_t)f->boxes.items[box].row) + f->boxes.items[box].row;
    for (; box; box = f->boxes.items[box].parent)
        *--key = key_of(e, &f->boxes.items[box]);
}

static void select_box(struct explorer *e, struct flame *f, uint32_t box)
{
    f->cursor = box;
    f->rows.cursor = (size_t)f->boxes.items[box].row;
    write_path(e, f, box, &e->place.path);
    explorer_select(e, f->boxes.items[box].branch->node);
}

/* The box at the end of the place's path, or as far along it as there are boxes. */
static uint32_t follow_path(struct explorer *e, const struct flame *f)
{
    const index_vec *path = &e->place.path;
    uint32_t found = 0;
    for (uint32_t i = 1; i < f->boxes.len; i++) {
        const struct box *box = &f->boxes.items[i];
        if (box->parent == found && (size_t)box->row <= path->len &&
            key_of(e, box) == path->items[box->row - 1])
            found = i;
    }
    return found;
}

/* The widest box of a node, or `otherwise`. */
static uint32_t widest_box_of(const struct flame *f, uint32_t node, uint32_t otherwise)
{
    uint32_t found = 0;
    for (uint32_t i = 1; i < f->boxes.len; i++)
        if (f->boxes.items[i].branch->node == node &&
            (!found || f->boxes.items[i].width > f->boxes.items[found].width))
            found = i;
    return found ? found : otherwise;
}

static void prepare(struct explorer *e, void *state, int width)
{
    struct flame *f = state;
    if (f->width != width || !same_keys(&f->zoom, &e->place.zoom))
        build(e, f, width);
    /* Another pane, a filter or a new round may have left the selection off its path. */
    uint32_t box = follow_path(e, f);
    if (f->boxes.items[box].branch->node != e->node)
        box = widest_box_of(f, e->node, box);
    select_box(e, f, box);
}

static struct pen pen_of(const struct explorer *e, const struct flame *f, const struct box *box)
{
    const uint32_t node = box->branch->node;
    if (box == &f->boxes.items[f->cursor])
        return SELECTED_PEN;
    if (scene_matches(e->scene, node))
        return MATCH_PEN;
    if (e->scene->search.found || box->row < f->zoom_row)
        return (struct pen){FADED_INK, SAME_COLOR, .colorless_style = PEN_DIM};
    if (e->scene->diff != DIFF_NONE)
        return pen_for_change(branch_change(box->branch));
    return pen_on(box->row ? node_color(&e->scene->nodes, node) : SAME_COLOR);
}

static struct str fitting_label(struct nodes *nodes, uint32_t node, int room, struct out *scratch)
{
    struct str label = nodes_label(nodes, node);
    if (screen_width(label) > room)
        label = node_short_label(nodes, node, scratch);
    return screen_width(label) > room ? node_bare_label(nodes, node, label) : label;
}

/* The first column keeps a frame apart from its neighbour. Without colours it also shows a change.
 */
static const char *edge_of(const struct explorer *e, const struct flame *f, const struct box *box)
{
    const int64_t change = box->branch->cost.cum.sum;
    if (box == &f->boxes.items[f->cursor])
        return screen_glyph("\u25b8", ">");
    if (e->scene->diff != DIFF_NONE && !screen_has_color() && change)
        return change > 0 ? "+" : "-";
    return screen_has_color() ? screen_glyph("\u258f", "|") : "[";
}

static void draw_box(struct explorer *e, const struct flame *f, const struct box *box,
                     struct line_pen line)
{
    enum { NARROWEST_LABEL = 3 };
    const struct pen pen = pen_of(e, f, box);
    put_text(&line, pen, str_of(edge_of(e, f, box)));
    if (!screen_has_color())
        put_at_end(&line, pen, STR("]"), 0);
    const int room = line.end - line.column;
    AUTO_OUT struct out scratch = {0};
    if (room >= NARROWEST_LABEL)
        put_text(&line, pen,
                 box->row ? fitting_label(&e->scene->nodes, box->branch->node, room, &scratch)
                          : STR("all"));
    put_rest(&line, pen);
}

/* The box's cells; none if it is scrolled out of sight. */
static struct line_pen cells_of(const struct flame *f, const struct box *box)
{
    const struct area area = f->rows.area;
    const int row = box->row - (int)f->rows.first, column = area.column + box->column;
    return (struct line_pen){area.row + row, column,
                             row >= 0 && row < area.height ? column + box->width : column};
}

static void draw(struct explorer *e, void *state, struct area area)
{
    struct flame *f = state;
    list_place(&f->rows, area);
    e->scrolls[PANE_FLAME] = f->rows.first;
    vec_for_each (box, &f->boxes) {
        const struct line_pen line = cells_of(f, box);
        if (line.column < line.end)
            draw_box(e, f, box, line);
    }
    vec_for_each (crowd, &f->crowds)
        for (struct line_pen line = cells_of(f, crowd); line.column < line.end;)
            put_text(&line, MUTED_PEN, str_of(screen_glyph("\u00b7", ".")));
}

static void describe(struct explorer *e, void *state, struct line_pen *line)
{
    const struct flame *f = state;
    const struct scene *scene = e->scene;
    const struct report *report = &scene->report;
    const struct branch *branch = f->boxes.items[f->cursor].branch;
    put_share(line, report, f->cursor ? "this path " : "all ",
              scene_value(scene, branch->cost.cum));
    if (e->scene->diff == DIFF_SIDES)
        put_format(line, PLAIN_PEN, " (%s to %s)",
                   format_value(&report->notation, branch->cum_loss).text,
                   format_value(&report->notation, branch_gain(branch)).text);
    if (!f->cursor || !scene->costs)
        return;
    put_text(line, MUTED_PEN,
             line->end - line->column > ROOM_FOR_COSTS ? STR("   in all paths: ") : STR("  "));
    put_costs(line, report, &scene->costs[e->node]);
}

/* The nearest box in the same row, to one side; or the cursor's own. */
static uint32_t neighbour(const struct flame *f, int direction)
{
    for (int64_t i = (int64_t)f->cursor + direction; i >= 0 && i < (int64_t)f->boxes.len;
         i += direction)
        if (f->boxes.items[i].row == f->boxes.items[f->cursor].row)
            return (uint32_t)i;
    return f->cursor;
}

static bool covers(const struct box *box, int column)
{
    return column >= box->column && column < box->column + box->width;
}

/* Goes up to the callers, or down to the callees that lie under the anchor or else are widest. */
static uint32_t climb(const struct flame *f, uint32_t from, int rows_down)
{
    for (; rows_down < 0 && from; rows_down++)
        from = f->boxes.items[from].parent;
    for (; rows_down > 0 && from + 1 < f->boxes.len && f->boxes.items[from + 1].parent == from;
         rows_down--) {
        const uint32_t parent = from++;
        for (uint32_t i = from;
             i < f->boxes.len && f->boxes.items[i].row > f->boxes.items[parent].row; i++)
            if (f->boxes.items[i].parent == parent && covers(&f->boxes.items[i], f->anchor))
                from = i;
    }
    return from;
}

static void move_to(struct explorer *e, struct flame *f, uint32_t box)
{
    f->anchor = f->boxes.items[box].column;
    select_box(e, f, box);
}

/* A frame that already fills the width opens its source instead. */
static void zoom(struct explorer *e, struct flame *f)
{
    if ((int)f->rows.cursor == f->zoom_row) {
        if (f->cursor)
            explorer_open(e, PANE_SOURCE);
        return;
    }
    explorer_leave_trail(e);
    write_path(e, f, f->cursor, &e->place.zoom);
}

static void click(struct explorer *e, struct flame *f, struct gesture event)
{
    for (uint32_t i = 0; i < f->boxes.len && area_holds(f->rows.area, event); i++) {
        const struct box *box = &f->boxes.items[i];
        if (box->row - (int)f->rows.first != event.row - f->rows.area.row ||
            !covers(box, event.column))
            continue;
        if (i == f->cursor)
            zoom(e, f);
        else
            move_to(e, f, i);
    }
}

static void press(struct explorer *e, void *state, struct gesture event)
{
    struct flame *f = state;
    struct list rows = f->rows;
    if (event.key == PRESS_LEFT || event.key == PRESS_RIGHT)
        move_to(e, f, neighbour(f, event.key == PRESS_LEFT ? -1 : 1));
    else if (event.key == PRESS_ENTER)
        zoom(e, f);
    else if (event.key == PRESS_CLICK)
        click(e, f, event);
    else if (list_move(&rows, event))
        select_box(e, f, climb(f, f->cursor, (int)rows.cursor - (int)f->rows.cursor));
}

static bool step(struct explorer *e, void *state, bool backward)
{
    struct flame *f = state;
    const size_t count = f->boxes.len;
    for (size_t i = 1; i <= count; i++) {
        const uint32_t box = (uint32_t)((f->cursor + (backward ? count - i : i)) % count);
        if (scene_matches(e->scene, f->boxes.items[box].branch->node)) {
            move_to(e, f, box);
            return true;
        }
    }
    return false;
}

static bool elaborate(struct explorer *e, void *state)
{
    (void)state;
    return !e->scene->costs && scene_measure(e->scene);
}

const struct pane flame_pane = {
    "Flame", sizeof(struct flame), deinit, prepare, draw, describe, press, step, elaborate};
