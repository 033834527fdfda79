/* From a report's options to its graph, and from the graph to the unit that suits it. */
#include "report/writers.h"

struct graph_params report_graph_params(const struct report *report, size_t default_count)
{
    const struct options *o = report->options;
    struct graph_params params = {o->sort == SORT_CUM ? ORDER_CUM : ORDER_FLAT,
                                  .drop_negative = o->drop_negative};
    if (o->trim) {
        params.node_fraction = o->nodefraction;
        params.edge_fraction = o->edgefraction;
        params.node_count = o->nodecount < 0 ? default_count : (size_t)o->nodecount;
    }
    return params;
}

struct node_shape report_node_shape(const struct report *report)
{
    return (struct node_shape){.granularity = report->options->query.granularity};
}

uint64_t smallest_value(const struct view *view, const struct cost *cost, uint64_t so_far)
{
    const int64_t flat = weight_value(view, cost->flat);
    const uint64_t size = magnitude(flat ? flat : weight_value(view, cost->cum));
    return size && (!so_far || size < so_far) ? size : so_far;
}

void report_settle_unit(struct report *report, uint64_t smallest_row, enum precision precision)
{
    struct notation *notation = &report->notation;
    if (!str_is(str_of(report->options->query.unit), "minimum"))
        return;
    if (!notation->from) {
        const struct str unit = view_string(&report->view, view_column(&report->view)->unit);
        if (!str_is(unit, "count") && !str_is(unit, "sample") && !str_is(unit, "unit"))
            notation->suffix = unit;
        return;
    }
    const double total = (double)report->view.total * notation->factor;
    double smallest = (double)smallest_row * notation->factor;
    smallest = smallest > 0 ? smallest : total;
    notation->to = unit_natural(smallest, notation->from);
    /* Two decimals still show a value that is a hundredth of its unit. */
    if (precision == TWO_DECIMALS && notation->to != unit_natural(total, notation->from) &&
        smallest * 100 < total)
        notation->to = unit_natural(smallest * 100, notation->from);
}

void report_graph_init(struct report_graph *g, struct report *report, struct node_shape shape,
                       const struct graph_params *params)
{
    nodes_init(&g->nodes, &report->view, shape);
    graph_init(&g->graph, &g->nodes, params);
    uint64_t smallest = 0;
    vec_for_each (vertex, &g->graph.shown)
        smallest = smallest_value(&report->view, &g->graph.costs[*vertex], smallest);
    if (g->graph.shown.len)
        report_settle_unit(report, smallest, TWO_DECIMALS);
}

void report_graph_deinit(struct report_graph *g)
{
    graph_deinit(&g->graph);
    nodes_deinit(&g->nodes);
}
