#include "report/writers.h"

void top_graph_init(struct report_graph *g, struct report *report)
{
    struct graph_params params = report_graph_params(report, 0);
    params.inline_marks_only = true;
    report_graph_init(g, report, report_node_shape(report), &params);
}

bool write_top(struct report *report, struct error *err)
{
    (void)err;
    static const char *const marks[] = {
        [NEVER_INLINED] = "",
        [SOMETIMES_INLINED] = " (partial-inline)",
        [ALWAYS_INLINED] = " (inline)",
    };
    AUTO_REPORT_GRAPH struct report_graph g;
    top_graph_init(&g, report);
    const struct graph *graph = &g.graph;
    struct out *out = report->out;
    legend_text(report, graph);
    out_puts(out, "      flat  flat%   sum%        cum   cum%\n");
    int64_t running = 0;
    vec_for_each (vertex, &graph->shown) {
        const int64_t flat = graph_flat(graph, *vertex), cum = graph_cum(graph, *vertex);
        const enum style style = heat_of(&report->view, flat);
        running = add_clamped(running, flat);
        out_style_begin(out, style);
        out_cost_columns(report, flat, running, cum);
        out_puts(out, "  ");
        out_text(out, graph_label(graph, *vertex));
        out_puts(out, marks[graph_inlining(graph, *vertex)]);
        out_style_end(out, style);
        out_char(out, '\n');
    }
    return true;
}
