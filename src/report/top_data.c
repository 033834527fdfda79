/* -top as JSON, CSV and Markdown. */
#include "report/csv.h"
#include "report/data.h"
#include "report/markdown.h"

static const char *const inlinings[] = {
    [NEVER_INLINED] = "never",
    [SOMETIMES_INLINED] = "sometimes",
    [ALWAYS_INLINED] = "always",
};

static void write_json(const struct report *report, const struct graph *graph)
{
    struct json json = data_begin_report(report, "top");
    json_int(&json, "omitted",
             (int64_t)(graph->dropped_nodes + graph->eligible - graph->shown.len));
    json_open(&json, "rows", '[');
    vec_for_each (vertex, &graph->shown) {
        json_open(&json, NULL, '{');
        data_vertex(&json, report, graph, *vertex);
        json_string(&json, "inlined", str_of(inlinings[graph_inlining(graph, *vertex)]));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    data_end(&json);
}

static void write_csv(const struct report *report, const struct graph *graph)
{
    const struct view *view = &report->view;
    struct csv csv = {.out = report->out};
    out_puts(csv.out, "name,flat,cum,total,unit,inlined\n");
    vec_for_each (vertex, &graph->shown) {
        csv_text(&csv, graph_label(graph, *vertex));
        csv_number(&csv, data_value(report, graph_flat(graph, *vertex)));
        csv_number(&csv, data_value(report, graph_cum(graph, *vertex)));
        csv_number(&csv, data_value(report, view->total));
        csv_text(&csv, view_string(view, view_column(view)->unit));
        csv_text(&csv, str_of(inlinings[graph_inlining(graph, *vertex)]));
        csv_end_row(&csv);
    }
}

static void write_markdown(const struct report *report, const struct graph *graph)
{
    const struct notation notation = markdown_notation(report->notation);
    AUTO_OUT struct out page = {0};
    markdown_heading(report, &page);
    out_puts(&page, "| flat | flat% | cum | cum% | name |\n|--:|--:|--:|--:|:--|\n");
    size_t written = 0;
    for (; written < graph->shown.len && !markdown_is_full(&page); written++) {
        const uint32_t vertex = graph->shown.items[written];
        const int64_t values[] = {graph_flat(graph, vertex), graph_cum(graph, vertex)};
        for (size_t i = 0; i < COUNT_OF(values); i++)
            out_printf(&page, "| %s | %s ", format_value(&notation, values[i]).text,
                       format_percent(values[i], report->view.total).text);
        out_puts(&page, "| ");
        out_markdown_cell(&page, graph_label(graph, vertex));
        out_puts(&page, " |\n");
    }
    out_markdown_omitted(&page, graph->shown.len - written);
    out_str(report->out, out_contents(&page));
}

bool write_top_data(struct report *report, struct error *err)
{
    (void)err;
    AUTO_REPORT_GRAPH struct report_graph g;
    top_graph_init(&g, report);
    const enum data_format format = report->options->format;
    (format == FORMAT_JSON  ? write_json
     : format == FORMAT_CSV ? write_csv
                            : write_markdown)(report, &g.graph);
    return true;
}
