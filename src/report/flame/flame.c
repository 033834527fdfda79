/* -flame: the call tree as text, each row beside the bar that a flame graph would give it. */
#include <math.h>
#include <stdio.h>

#include "report/flame/flames.h"

enum {
    SHARE_COLUMNS = 8, /* these two grow to fit their cells */
    VALUE_COLUMNS = 10,
    WIDEST_BAR = 24,
    INDENT = 2,
    UNFITTED_COLUMNS = 160, /* for a file or a pipe, where only the indentation is limited */
    NARROWEST = 50,
    NARROWEST_TREE = 8,
};

enum guide { GUIDE_NONE, GUIDE_MORE, GUIDE_LAST };

struct flame {
    const struct report *report;
    struct nodes *nodes;
    const struct call_tree *tree;
    bool *shown; /* by branch */
    size_t value_columns, total_columns, self_columns, bar_columns, tree_columns;
    bool chains;            /* the tree is deep, so an only callee is not indented */
    VEC(enum guide) guides; /* for each level of indentation */
};

static bool is_shown(const struct flame *f, const struct branch *branch)
{
    return branch == &f->tree->all || f->shown[branch - f->tree->branches.items];
}

/* A parent is at least as wide as its children and has a lower index, so it sorts before them. */
static int widest_first(const void *left, const void *right, void *context)
{
    const struct branch *branches = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const int by_width = COMPARE(branch_width(&branches[b]), branch_width(&branches[a]));
    return by_width ? by_width : COMPARE(a, b);
}

/* Shows the `limit` widest branches, or all if that is 0. Returns how many there were. */
static size_t choose_rows(const struct flame *f, size_t limit)
{
    AUTO_VEC index_vec rows = {0};
    vec_for_each (branch, &f->tree->branches) {
        const uint32_t index = (uint32_t)(branch - f->tree->branches.items);
        f->shown[index] = branch->node != PRUNED_NODES &&
                          !(f->report->options->drop_negative && branch->cost.cum.sum < 0) &&
                          is_shown(f, branch_parent(f->tree, branch));
        if (f->shown[index])
            vec_push(&rows, index);
    }
    if (limit && limit < rows.len) {
        vec_sort(&rows, widest_first, f->tree->branches.items);
        for (size_t i = limit; i < rows.len; i++)
            f->shown[rows.items[i]] = false;
    }
    return rows.len;
}

static enum guide guide_of(const struct flame *f, const struct branch *branch)
{
    if (!f->chains && branch->parent == NO_INDEX)
        return GUIDE_NONE;
    for (const struct branch *later = branch; !branch_is_last(f->tree, later);)
        if (is_shown(f, ++later))
            return GUIDE_MORE;
    span_for_each (sibling, &f->tree->branches, branch_parent(f->tree, branch)->children)
        if (!f->chains || (sibling != branch && is_shown(f, sibling)))
            return GUIDE_LAST;
    return GUIDE_NONE;
}

static void write_share(const struct flame *f, int64_t value, size_t columns)
{
    out_printf(f->report->out, "%*s", (int)columns,
               value ? format_share(&f->report->view, value).text : ".");
}

static void write_bar(const struct flame *f, const struct tree_walk *walk)
{
    struct out *out = f->report->out;
    const double scale = (double)f->bar_columns / (double)MAX(branch_width(&f->tree->all), 1);
    const double width = (double)branch_width(walk->branch) * scale;
    const size_t start = MIN((size_t)lround((double)walk->offset * scale), f->bar_columns - 1);
    const size_t end = (size_t)lround((double)walk->offset * scale + width);
    const size_t length = MAX(MIN(end, f->bar_columns), start + 1) - start;
    const int64_t change = walk->branch->cost.cum.sum;
    const char *cell = !f->report->view.has_negatives ? (width < 0.5 ? "\u258f" : "\u2588")
                       : change > 0                   ? "+"
                       : change < 0                   ? "-"
                                                      : "=";
    out_repeat(out, ' ', start);
    for (size_t i = 0; i < length; i++)
        out_puts(out, cell);
    out_repeat(out, ' ', f->bar_columns - start - length);
}

/* Returns the columns used. A row that is too deep starts again at the left. */
static size_t write_guides(const struct flame *f, bool forks)
{
    struct out *out = f->report->out;
    const size_t levels = f->guides.len;
    const size_t levels_that_fit = MAX(f->tree_columns / 2 / INDENT, 1);
    const size_t skipped = levels ? (levels - 1) / levels_that_fit * levels_that_fit : 0;
    char mark[DECIMAL_MAX + 3] = "";
    if (skipped)
        snprintf(mark, sizeof mark, "[%zu]", skipped);
    out_puts(out, mark);
    for (size_t level = skipped; level < levels; level++) {
        const enum guide *guide = &f->guides.items[level];
        if (forks && level == levels - 1)
            out_puts(out, *guide == GUIDE_MORE ? "\u251c " : "\u2514 ");
        else
            out_puts(out, *guide == GUIDE_MORE ? "\u2502 " : "  ");
    }
    return strlen(mark) + (levels - skipped) * INDENT;
}

/* A name that is too long loses its start, which is the package's path. */
static void write_label(struct flame *f, uint32_t node, size_t used)
{
    struct out *out = f->report->out;
    const struct str label = nodes_label(f->nodes, node);
    const size_t room = f->tree_columns - MIN(used, f->tree_columns - 1);
    const bool fits = !out->columns || text_width(label) <= room;
    out_puts(out, fits ? "" : "\u2026");
    out_text(out, fits ? label : text_tail(label, room - 1));
}

static void write_row(struct flame *f, const struct tree_walk *walk, bool forks)
{
    const struct view *view = &f->report->view;
    struct out *out = f->report->out;
    const int64_t total = weight_value(view, walk->branch->cost.cum);
    const int64_t self = weight_value(view, walk->branch->cost.flat);
    const enum style style = heat_of(view, view->has_negatives ? total : self);
    out_value(out, &f->report->notation, total, f->value_columns);
    write_share(f, total, f->total_columns);
    write_share(f, self, f->self_columns);
    out_puts(out, "  ");
    out_style_begin(out, style);
    write_bar(f, walk);
    out_style_end(out, style);
    out_puts(out, "  ");
    out_style_begin(out, STYLE_DIM);
    const size_t used = write_guides(f, forks);
    out_style_end(out, STYLE_DIM);
    out_style_begin(out, style);
    write_label(f, walk->branch->node, used);
    out_style_end(out, style);
    out_char(out, '\n');
}

static void fit_cells(struct flame *f, const struct branch *branch)
{
    const struct view *view = &f->report->view;
    const int64_t total = weight_value(view, branch->cost.cum);
    const int64_t self = weight_value(view, branch->cost.flat);
    const struct quantity value = format_value(&f->report->notation, total);
    const size_t value_width = text_width(quantity_str(&value));
    const size_t total_width = format_share(view, total).len;
    const size_t self_width = format_share(view, self).len;
    f->value_columns = MAX(f->value_columns, value_width);
    f->total_columns = MAX(f->total_columns, 1 + total_width);
    f->self_columns = MAX(f->self_columns, 1 + self_width);
}

static void choose_layout(struct flame *f)
{
    size_t deepest = 0;
    for (AUTO_TREE_WALK struct tree_walk walk = {f->tree}; tree_walk_next(&walk);) {
        if (is_shown(f, walk.branch)) {
            deepest = MAX(deepest, walk.depth);
            fit_cells(f, walk.branch);
        }
    }
    const size_t terminal = f->report->out->columns;
    const size_t columns = terminal ? MAX(terminal, NARROWEST) : UNFITTED_COLUMNS;
    f->bar_columns = MIN(columns / 7, WIDEST_BAR);
    const size_t used = f->value_columns + f->total_columns + f->self_columns + f->bar_columns + 4;
    f->tree_columns = MAX(columns, used + NARROWEST_TREE) - used;
    f->chains = INDENT * deepest > f->tree_columns / 2;
}

static void write_header(const struct flame *f, double least_share, size_t limit, size_t rows)
{
    const struct report *report = f->report;
    struct out *out = report->out;
    if (!report->options->compact_labels)
        legend_profile(report, out);
    legend_filters(report->options, out);
    const int64_t shown = weight_value(&report->view, f->tree->all.cost.cum);
    out_printf(out, "Showing %s%s of %s total", plus_sign(&report->view, shown),
               format_value(&report->notation, shown).text,
               format_value(&report->notation, report->view.total).text);
    if (f->tree->pruned)
        out_printf(out, ", without calls under %g%%", least_share * 100);
    if (limit && limit < rows)
        out_printf(out, "\nShowing the widest %zu rows out of %zu", limit, rows);
    if (f->chains)
        out_puts(out, "\nA row without a fork mark continues the one above it");
    out_printf(out, "\n%*s%*s%*s\n", (int)f->value_columns, "total", (int)f->total_columns,
               "total%", (int)f->self_columns, report->options->inverted ? "root%" : "self%");
}

bool write_flame(struct report *report, struct error *err)
{
    (void)err;
    const struct graph_params trim = report_graph_params(report, 0);
    const struct tree_params params = {report->options->inverted,
                                       .least_share = trim.node_fraction};
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, &report->view, report_node_shape(report));
    AUTO_CALL_TREE struct call_tree tree;
    call_tree_init(&tree, &nodes, params);
    AUTO_FREE bool *shown = mem_zeroed(tree.branches.len, sizeof *shown);
    struct flame f = {
        report, &nodes, &tree, shown, VALUE_COLUMNS, SHARE_COLUMNS, .self_columns = SHARE_COLUMNS};
    const size_t rows = choose_rows(&f, trim.node_count);
    choose_layout(&f);
    write_header(&f, params.least_share, trim.node_count, rows);
    AUTO_VEC VEC(size_t) levels = {0}; /* the indentation of each shown branch above the row */
    for (AUTO_TREE_WALK struct tree_walk walk = {&tree}; tree_walk_next(&walk);) {
        if (!is_shown(&f, walk.branch))
            continue;
        levels.len = MIN(levels.len, walk.depth);
        const enum guide guide = guide_of(&f, walk.branch);
        f.guides.len = levels.len ? vec_last(&levels) : 0;
        if (guide != GUIDE_NONE)
            vec_push(&f.guides, guide);
        vec_push(&levels, f.guides.len);
        write_row(&f, &walk, guide != GUIDE_NONE);
    }
    vec_deinit(&f.guides);
    return true;
}
