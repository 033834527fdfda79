/* -flame: the call tree as text, each row beside the bar that a flame graph would give it. */
#include <math.h>
#include <stdio.h>

#include "report/flame/flames.h"

enum {
    SHARE_COLUMNS = 8,
    VALUE_COLUMNS = 10,
    WIDEST_BAR = 24,
    INDENT = 2,
    UNFITTED_COLUMNS = 160, /* for a file or a pipe, where only the indentation is limited */
    NARROWEST = 50,
};

enum guide { GUIDE_NONE, GUIDE_MORE, GUIDE_LAST };

struct flame {
    const struct report *report;
    struct nodes *nodes;
    const struct call_tree *tree;
    size_t bar_columns, tree_columns;
    bool chains;            /* the tree is deep, so an only callee is not indented */
    VEC(enum guide) guides; /* for each level of indentation */
    struct out label;
};

static bool is_shown(const struct flame *f, const struct branch *branch)
{
    return branch->node != PRUNED_NODES &&
           !(f->report->options->drop_negative && branch->cost.cum.sum < 0);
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

static void write_share(const struct flame *f, int64_t value)
{
    out_printf(f->report->out, "%*s", SHARE_COLUMNS,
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
    out_clear(&f->label);
    out_text(&f->label, nodes_label(f->nodes, node));
    struct str text = out_contents(&f->label);
    const size_t room = f->tree_columns - MIN(used, f->tree_columns - 1);
    size_t length = utf8_length(text);
    if (out->columns && length > room) {
        out_puts(out, "\u2026");
        for (; length >= room; length--)
            text = str_drop(text, utf8_sequence_length(text));
    }
    out_str(out, text);
}

static void write_row(struct flame *f, const struct tree_walk *walk, bool forks)
{
    const struct view *view = &f->report->view;
    struct out *out = f->report->out;
    const int64_t total = weight_value(view, walk->branch->cost.cum);
    const int64_t self = weight_value(view, walk->branch->cost.flat);
    const enum style style = heat_of(view, view->has_negatives ? total : self);
    out_value(out, &f->report->notation, total, VALUE_COLUMNS);
    write_share(f, total);
    write_share(f, self);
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

static void choose_layout(struct flame *f)
{
    const size_t terminal = f->report->out->columns;
    const size_t columns = terminal ? MAX(terminal, NARROWEST) : UNFITTED_COLUMNS;
    f->bar_columns = MIN(columns / 7, WIDEST_BAR);
    f->tree_columns = columns - VALUE_COLUMNS - 2 * SHARE_COLUMNS - f->bar_columns - 4;
    size_t deepest = 0;
    for (AUTO_TREE_WALK struct tree_walk walk = {f->tree}; tree_walk_next(&walk);)
        deepest = MAX(deepest, walk.depth);
    f->chains = INDENT * deepest > f->tree_columns / 2;
}

static void write_header(const struct flame *f, double least_share)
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
    if (f->chains)
        out_puts(out, "\nA row without a fork mark continues the one above it");
    out_printf(out, "\n%*s%*s%*s\n", VALUE_COLUMNS, "total", SHARE_COLUMNS, "total%", SHARE_COLUMNS,
               report->options->inverted ? "root%" : "self%");
}

bool write_flame(struct report *report, struct error *err)
{
    (void)err;
    const struct tree_params params = {report->options->inverted,
                                       .least_share = report_graph_params(report, 0).node_fraction};
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, &report->view, report_node_shape(report));
    AUTO_CALL_TREE struct call_tree tree;
    call_tree_init(&tree, &nodes, params);
    struct flame f = {report, &nodes, .tree = &tree};
    choose_layout(&f);
    write_header(&f, params.least_share);
    AUTO_VEC VEC(size_t) levels = {0}; /* the indentation of each shown branch above the row */
    for (AUTO_TREE_WALK struct tree_walk walk = {&tree}; tree_walk_next(&walk);) {
        levels.len = MIN(levels.len, walk.depth);
        if (levels.len < walk.depth || !is_shown(&f, walk.branch))
            continue;
        const enum guide guide = guide_of(&f, walk.branch);
        f.guides.len = levels.len ? vec_last(&levels) : 0;
        if (guide != GUIDE_NONE)
            vec_push(&f.guides, guide);
        vec_push(&levels, f.guides.len);
        write_row(&f, &walk, guide != GUIDE_NONE);
    }
    vec_deinit(&f.guides);
    out_deinit(&f.label);
    return true;
}
