/* The selected function's source, as -list gives it, above the instructions of the selected line.
 */
#include "report/code/assembly.h"
#include "report/code/source_listing.h"
#include "tui/explorer.h"
#include "util/path.h"
#include "util/re2.h"
#include "util/task.h"

enum row_kind { ROW_FILE, ROW_LINE };

struct source_row {
    enum row_kind kind;
    const struct routine *routine;
    const char *problem; /* with its file, or NULL */
    int64_t number;
    struct str text;
    struct cost cost;
};

struct source {
    bool is_listed, is_assembled;
    uint32_t node;
    struct out pattern;
    struct report report; /* the scene's, with the pattern; it owns nothing */
    struct error error;   /* why there are no rows */
    struct source_listing listing;
    VEC(struct source_row) rows;
    struct cost cost;
    struct assembly assembly;
    index_vec code; /* the instructions of the selected line */
    struct list lines, instructions;
    bool in_code; /* the keys move among the instructions */
};

static void deinit(void *state)
{
    struct source *s = state;
    if (s->listing.report)
        source_listing_deinit(&s->listing);
    assembly_deinit(&s->assembly);
    out_deinit(&s->pattern);
    vec_deinit(&s->rows);
    vec_deinit(&s->code);
}

bool selected_function_pattern(struct explorer *e, struct out *pattern)
{
    const struct nodes *nodes = &e->scene->nodes;
    if (e->node == NO_INDEX || !nodes->list.items[e->node].name ||
        e->scene->options.query.granularity == BY_PACKAGES)
        return false;
    out_char(pattern, '^');
    re2_quote(nodes_string(nodes, nodes->list.items[e->node].name), pattern);
    out_char(pattern, '$');
    return true;
}

static void add_routine(struct source *s, const struct routine *routine)
{
    struct source_walk walk = source_walk_start(&s->listing, routine);
    const char *problem = !routine->file.len   ? "The profile does not say which file this is in."
                          : walk.file->problem ? walk.file->advice
                                               : walk.doubt;
    vec_push(&s->rows, (struct source_row){ROW_FILE, routine, problem, .text = routine->file});
    while (source_walk_next(&walk))
        vec_push(&s->rows, (struct source_row){ROW_LINE, routine, problem, walk.number, walk.text,
                                               walk.cost});
    weight_add_clamped(&s->cost.flat, routine->cost.flat);
    weight_add_clamped(&s->cost.cum, routine->cost.cum);
}

/* The line that was selected before, or the one that the node stands for, or else the hottest. */
static size_t opening_row(const struct explorer *e, const struct source *s)
{
    const int64_t wanted = e->place.line ? e->place.line : e->scene->nodes.list.items[e->node].line;
    size_t best = 0;
    for (size_t i = 0; i < s->rows.len; i++) {
        const struct source_row *row = &s->rows.items[i];
        if (wanted && row->number == wanted)
            return i;
        best =
            magnitude(row->cost.cum.sum) > magnitude(s->rows.items[best].cost.cum.sum) ? i : best;
    }
    return best;
}

static void list_source(struct explorer *e, struct source *s)
{
    deinit(s);
    *s = (struct source){true, .node = e->node, .report = e->scene->report};
    if (!selected_function_pattern(e, &s->pattern)) {
        const enum granularity by = e->scene->options.query.granularity;
        error_set(&s->error, by == BY_FILES || by == BY_PACKAGES
                                 ? "Source is shown for a function; g goes on to functions."
                                 : "Select a function in another view to see its source.");
        return;
    }
    s->report.argument = out_contents(&s->pattern).ptr;
    if (!source_listing_init(&s->listing, &s->report, &s->error))
        return;
    vec_for_each (routine, &s->listing.costs.routines)
        add_routine(s, routine);
    s->lines.count = s->rows.len;
    list_jump(&s->lines, opening_row(e, s));
}

static void prepare(struct explorer *e, void *state, int width)
{
    (void)width;
    struct source *s = state;
    if (!s->is_listed || s->node != e->node)
        list_source(e, s);
    if (s->rows.len)
        e->place.line = s->rows.items[s->lines.cursor].number;
    s->code.len = 0;
    if (s->is_assembled && s->rows.items[s->lines.cursor].kind == ROW_LINE) {
        const struct source_row *row = &s->rows.items[s->lines.cursor];
        assembly_of_line(&s->assembly, row->routine, row->number, &s->code);
    }
    s->instructions.count = s->code.len;
    s->in_code &= s->code.len > 0;
}

static bool elaborate(struct explorer *e, void *state)
{
    (void)e;
    struct source *s = state;
    if (s->is_assembled || !s->rows.len)
        return false;
    struct error unused; /* only a bad pattern fails, and the listing has tried this one */
    assembly_deinit(&s->assembly);
    s->is_assembled =
        assembly_init(&s->assembly, &s->report, COPIES_ALWAYS, &unused) && !task_cancelled();
    return s->is_assembled;
}

/* Returns the pen for the rest of the row. */
static struct pen put_flat_and_cum(struct line_pen *line, const struct report *report,
                                   const struct cost *cost, bool selected)
{
    const int64_t flat = weight_value(&report->view, cost->flat);
    const int64_t cum = weight_value(&report->view, cost->cum);
    const struct pen pen = selected ? SELECTED_PEN : pen_for_value(&report->view, cum);
    put_format(line, flat || cum || selected ? pen : MUTED_PEN, "%9s %9s ",
               flat ? shown_value(report, flat).text : ".",
               cum ? shown_value(report, cum).text : ".");
    return pen;
}

static void draw_lines(struct source *s, struct area area)
{
    /* It stays in sight, however far down the function the selected line is. */
    const char *problem = s->rows.items[s->lines.cursor].problem;
    if (problem) {
        struct area most = area;
        most.height /= 3;
        take_top(&area, put_wrapped(most, WARNING_PEN, str_of(problem), false));
    }
    struct line_pen heading = line_of(take_top(&area, 1), 0);
    put_text(&heading, MUTED_PEN, STR("     flat       cum  line"));
    const int count = list_place(&s->lines, area);
    for (int i = 0; i < count; i++) {
        const size_t index = s->lines.first + (size_t)i;
        const struct source_row *row = &s->rows.items[index];
        const bool selected = index == s->lines.cursor;
        struct line_pen line = line_of(area, i);
        if (row->kind == ROW_FILE) {
            put_name(&line, selected ? SELECTED_PEN : BOLD_PEN, row->text);
            continue;
        }
        struct pen pen = put_flat_and_cum(&line, &s->report, &row->cost, selected && !s->in_code);
        pen.style |= selected && s->in_code ? PEN_UNDERLINE : 0;
        put_format(&line, selected ? pen : MUTED_PEN, "%5jd  ", (intmax_t)row->number);
        put_text(&line, pen, row->text);
        put_rest(&line, selected ? pen : PLAIN_PEN);
    }
}

static void draw_instructions(struct source *s, struct area area)
{
    const struct quantity title =
        quantity_printf("%zu instruction%s of this line", s->code.len, s->code.len == 1 ? "" : "s");
    put_rule(line_of(take_top(&area, 1), 0), s->in_code ? BOLD_PEN : MUTED_PEN,
             quantity_str(&title));
    /* Until the keys come here, the costliest instruction is kept in sight. */
    const struct costed_instruction *all = s->assembly.instructions.items;
    struct list *list = &s->instructions;
    if (!s->in_code) {
        size_t hottest = 0;
        for (size_t i = 0; i < s->code.len; i++)
            if (magnitude(all[s->code.items[i]].cost.cum.sum) >
                magnitude(all[s->code.items[hottest]].cost.cum.sum))
                hottest = i;
        *list = (struct list){.count = s->code.len};
        list_jump(list, hottest);
    }
    const int count = list_place(list, area);
    for (int i = 0; i < count; i++) {
        const size_t index = list->first + (size_t)i;
        const struct costed_instruction *instruction = &all[s->code.items[index]];
        const bool selected = s->in_code && index == list->cursor;
        struct line_pen line = line_of(area, i);
        const struct pen pen = put_flat_and_cum(&line, &s->report, &instruction->cost, selected);
        put_format(&line, selected ? pen : MUTED_PEN, "%jx  ", (uintmax_t)instruction->address);
        put_text(&line, pen, assembly_string(&s->assembly, instruction->text));
        put_rest(&line, pen);
    }
}

static void draw(struct explorer *e, void *state, struct area area)
{
    enum { SIDE_BY_SIDE_WIDTH = 200, LEAST_HEIGHT = 8 };
    (void)e;
    struct source *s = state;
    if (!s->rows.len) {
        put_wrapped(area, MUTED_PEN, str_of(s->error.message), false);
        return;
    }
    if (s->is_assembled && s->assembly.routines.len && area.width >= SIDE_BY_SIDE_WIDTH) {
        const int left = area.width * 3 / 5;
        draw_instructions(s, (struct area){area.row, left + 1, area.height, area.width - left - 1});
        area.width = left;
    } else if (s->is_assembled && s->assembly.routines.len && area.height >= LEAST_HEIGHT) {
        draw_instructions(s, take_bottom(&area, area.height / 3));
    }
    draw_lines(s, area);
}

static void describe(struct explorer *e, void *state, struct line_pen *line)
{
    (void)e;
    const struct source *s = state;
    if (!s->rows.len)
        return;
    put_costs(line, &s->report, &s->cost);
    put_text(line, PLAIN_PEN, STR("   "));
    put_text(line, MUTED_PEN, path_base(s->rows.items[s->lines.cursor].routine->file));
    if (s->is_assembled && !s->assembly.routines.len)
        put_text(line, MUTED_PEN, STR(", no binary"));
}

static void press(struct explorer *e, void *state, struct gesture event)
{
    struct source *s = state;
    if (event.key == PRESS_ENTER || event.key == '\t' || event.key == PRESS_RIGHT) {
        if (elaborate(e, s))
            prepare(e, s, 0);
        if (s->assembly.problems.len && !s->assembly.routines.len)
            explorer_say(e, "no machine code: %s", s->assembly.problems.items[0]);
        s->in_code = event.key == PRESS_RIGHT || !s->in_code;
        return;
    }
    if (event.key == PRESS_LEFT || is_mouse(event))
        s->in_code = is_mouse(event) && s->code.len && area_holds(s->instructions.area, event);
    list_move(s->in_code ? &s->instructions : &s->lines, event);
}

/* Here the matches are the lines that have cost, since there is only one function. */
static bool step(struct explorer *e, void *state, bool backward)
{
    (void)e;
    struct source *s = state;
    const size_t count = s->rows.len;
    for (size_t i = 1; i <= count; i++) {
        const size_t row = (s->lines.cursor + (backward ? count - i : i)) % count;
        if (s->rows.items[row].cost.cum.sum || s->rows.items[row].cost.flat.sum) {
            list_jump(&s->lines, row);
            s->in_code = false;
            return true;
        }
    }
    return false;
}

const struct pane source_pane = {
    "Source", sizeof(struct source), deinit, prepare, draw, describe, press, step, elaborate};
