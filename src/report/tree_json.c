/* -tree and -peek as JSON: a flat list, so that a deep call tree overflows no reader's stack. */
#include "report/data.h"

static void write_call(struct json *json, const struct report *report, const struct graph *graph,
                       const struct edge *edge, uint32_t other, const uint32_t *ranks)
{
    json_open(json, NULL, '{');
    json_string(json, "name", graph_label(graph, other));
    if (ranks[other] != NO_INDEX)
        json_int(json, "row", ranks[other]);
    json_number(json, "value", data_value(report, weight_value(&report->view, edge->weight)));
    json_bool(json, "inlined", edge->inlined);
    json_close(json, '}');
}

static void write_rows(const struct report *report, const char *name, const struct graph *graph)
{
    AUTO_FREE uint32_t *ranks = new_index_map(graph->vertex_count);
    for (uint32_t rank = 0; rank < graph->shown.len; rank++)
        ranks[graph->shown.items[rank]] = rank;
    struct json json = data_begin_report(report, name);
    json_open(&json, "rows", '[');
    vec_for_each (vertex, &graph->shown) {
        json_open(&json, NULL, '{');
        data_vertex(&json, report, graph, *vertex);
        json_open(&json, "callers", '[');
        for_each_incoming (edge, graph, *vertex)
            write_call(&json, report, graph, edge, edge->caller, ranks);
        json_close(&json, ']');
        json_open(&json, "callees", '[');
        for_each_outgoing (edge, graph, *vertex)
            write_call(&json, report, graph, edge, edge->callee, ranks);
        json_close(&json, ']');
        json_close(&json, '}');
    }
    json_close(&json, ']');
    data_end(&json, report->data);
}

bool write_tree_json(struct report *report, struct error *err)
{
    (void)err;
    AUTO_REPORT_GRAPH struct report_graph g;
    tree_graph_init(&g, report);
    write_rows(report, "tree", &g.graph);
    return true;
}

bool write_peek_json(struct report *report, struct error *err)
{
    AUTO_REPORT_GRAPH struct report_graph g = {0};
    if (!peek_graph_init(&g, report, err))
        return false;
    write_rows(report, "peek", &g.graph);
    return true;
}
