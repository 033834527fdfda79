/* -tree and -peek: each function between its callers and its callees. Also the call tree. */
#include "report/writers.h"

#define RULE "----------------------------------------------------------+-------------\n"

enum { MAX_INDENT_LEVELS = 200 };

void tree_graph_init(struct report_graph *g, struct report *report)
{
    const bool call_tree = report->options->call_tree;
    struct graph_params params = report_graph_params(report, call_tree ? 0 : DEFAULT_GRAPH_NODES);
    if (call_tree) {
        params.call_tree = true;
        params.order = ORDER_CUM;
        params.edge_fraction = 0;
    }
    report_graph_init(g, report, report_node_shape(report), &params);
}

/* The legend describes the graph before it is narrowed to the matches, so it is written here. */
static bool build_peek(struct report_graph *g, struct report *report, bool legend,
                       struct error *err)
{
    const char *text = report->argument;
    AUTO_PATTERN struct pattern *pattern =
        pattern_create(str_of(text), &report->view.profile.strings, err);
    if (!pattern)
        return false;
    const struct graph_params params = {report_graph_params(report, 0).order,
                                        .drop_negative = report->options->drop_negative,
                                        .around = pattern};
    report_graph_init(g, report, report_node_shape(report), &params);
    if (!g->graph.matches.len)
        return fail(err, "no function with samples matches '%s'", text);
    if (legend)
        legend_text(report, &g->graph);
    g->graph.shown.len = 0;
    vec_append(&g->graph.shown, g->graph.matches.items, g->graph.matches.len);
    return true;
}

bool peek_graph_init(struct report_graph *g, struct report *report, struct error *err)
{
    return build_peek(g, report, false, err);
}

static void write_edge(const struct report *report, const struct graph *graph,
                       const struct edge *edge, uint32_t vertex)
{
    struct out *out = report->out;
    out_value(out, &report->notation, weight_value(&report->view, edge->weight), 50);
    out_percent(out, edge->weight.sum, graph->costs[vertex].cum.sum);
    out_puts(out, " |   ");
    out_text(out, graph_label(graph, edge->caller == vertex ? edge->callee : edge->caller));
    out_puts(out, edge->inlined ? " (inline)\n" : "\n");
}

static void write_neighbourhoods(const struct report *report, const struct graph *graph)
{
    struct out *out = report->out;
    out_puts(out,
             RULE "      flat  flat%   sum%        cum   cum%   calls calls% + context \t \t \n");
    int64_t running = 0;
    vec_for_each (vertex, &graph->shown) {
        out_puts(out, RULE);
        for_each_incoming (edge, graph, *vertex)
            write_edge(report, graph, edge, *vertex);
        const int64_t flat = graph_flat(graph, *vertex);
        const enum style heat = heat_of(&report->view, flat), style = heat ? heat : STYLE_BOLD;
        running = add_clamped(running, flat);
        out_style_begin(out, style);
        out_cost_columns(report, flat, running, graph_cum(graph, *vertex));
        out_puts(out, "                | ");
        out_text(out, graph_label(graph, *vertex));
        out_style_end(out, style);
        out_char(out, '\n');
        for_each_outgoing (edge, graph, *vertex)
            write_edge(report, graph, edge, *vertex);
    }
    out_puts(out, graph->shown.len ? RULE : "");
}

struct pending_branch {
    uint32_t vertex, depth;
    bool inlined;
};

static void write_branch(const struct report *report, const struct graph *graph,
                         struct pending_branch branch)
{
    struct out *out = report->out;
    const int64_t flat = graph_flat(graph, branch.vertex), cum = graph_cum(graph, branch.vertex);
    const enum style style = heat_of(&report->view, flat);
    out_style_begin(out, style);
    out_value(out, &report->notation, flat, 10);
    out_percent(out, flat, report->view.total);
    out_char(out, ' ');
    out_value(out, &report->notation, cum, 10);
    out_percent(out, cum, report->view.total);
    out_repeat(out, ' ', 2 + 2 * (size_t)MIN(branch.depth, MAX_INDENT_LEVELS));
    if (branch.depth > MAX_INDENT_LEVELS)
        out_printf(out, "[%u] ", branch.depth);
    out_text(out, graph_label(graph, branch.vertex));
    out_puts(out, branch.inlined ? " (inline)" : "");
    out_style_end(out, style);
    out_char(out, '\n');
}

static void write_call_tree(const struct report *report, const struct graph *graph)
{
    out_puts(report->out, "      flat  flat%        cum   cum%\n");
    AUTO_VEC VEC(struct pending_branch) pending = {0};
    /* The heaviest is pushed last, so that it comes out first. */
    for (size_t rank = graph->shown.len; rank-- > 0;)
        if (!graph_has_callers(graph, graph->shown.items[rank]))
            vec_push(&pending, (struct pending_branch){.vertex = graph->shown.items[rank]});
    while (pending.len) {
        const struct pending_branch branch = pending.items[--pending.len];
        write_branch(report, graph, branch);
        const uint32_t *bounds = graph->outgoing_starts + branch.vertex;
        for (uint32_t i = bounds[1]; i-- > bounds[0];) {
            const struct edge *edge = &graph->edges.items[graph->outgoing[i]];
            vec_push(&pending,
                     (struct pending_branch){edge->callee, branch.depth + 1, edge->inlined});
        }
    }
}

bool write_tree(struct report *report, struct error *err)
{
    (void)err;
    AUTO_REPORT_GRAPH struct report_graph g;
    tree_graph_init(&g, report);
    legend_text(report, &g.graph);
    (report->options->call_tree ? write_call_tree : write_neighbourhoods)(report, &g.graph);
    return true;
}

bool write_peek(struct report *report, struct error *err)
{
    AUTO_REPORT_GRAPH struct report_graph g = {0};
    if (!build_peek(&g, report, true, err))
        return false;
    write_neighbourhoods(report, &g.graph);
    return true;
}
