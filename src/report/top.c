#include "report/data.h"

enum { NAME, FLAT, FLAT_SHARE, RUNNING_SHARE, CUM, CUM_SHARE, TOTAL, UNIT, INLINED, COLUMNS };

static const struct sheet_column columns[COLUMNS] = {
    [NAME] = {"name", NULL, COLUMN_NAME, IN_ALL},
    [FLAT] = {"flat", NULL, COLUMN_VALUE, IN_ALL, 10},
    [FLAT_SHARE] = {"flat%", NULL, COLUMN_SHARE, FOR_PEOPLE, 6},
    [RUNNING_SHARE] = {"sum%", NULL, COLUMN_SHARE, IN_TEXT, 6},
    [CUM] = {"cum", NULL, COLUMN_VALUE, IN_ALL, 10},
    [CUM_SHARE] = {"cum%", NULL, COLUMN_SHARE, FOR_PEOPLE, 6},
    [TOTAL] = {"total", NULL, COLUMN_VALUE, IN_CSV},
    [UNIT] = {"unit", NULL, COLUMN_WORD, IN_CSV},
    [INLINED] = {"inlined", NULL, COLUMN_WORD, FOR_PROGRAMS},
};

static const struct {
    const char *word, *mark;
} inlinings[] = {
    [0] = {"never", ""},
    [REACHED_BY_A_CALL] = {"never", ""},
    [REACHED_INLINED | REACHED_BY_A_CALL] = {"sometimes", " (partial-inline)"},
    [REACHED_INLINED] = {"always", " (inline)"},
};

void top_graph_init(struct report_graph *g, struct report *report)
{
    struct graph_params params = report_graph_params(report, 0);
    params.without_edges = true;
    report_graph_init(g, report, report_node_shape(report), &params);
}

static void write_rows(const struct report *report, const struct graph *graph, struct json *json)
{
    const struct view *view = &report->view;
    AUTO_FREE uint8_t *reached = graph_find_inlining(graph);
    struct sheet sheet = report_sheet(report, columns, COLUMNS, json);
    struct code_place place;
    struct cell cells[COLUMNS] = {[NAME].place = &place,
                                  [TOTAL].stored = view->total,
                                  [UNIT].text = view_string(view, view_column(view)->unit)};
    sheet_begin(&sheet, "rows");
    vec_for_each (vertex, &graph->shown) {
        const int64_t flat = graph_flat(graph, *vertex);
        const uint8_t inlining = reached[*vertex];
        place = node_place(graph->nodes, graph_node(graph, *vertex));
        cells[NAME].text = graph_label(graph, *vertex);
        cells[NAME].after = sheet.format == FORMAT_TEXT ? inlinings[inlining].mark : NULL;
        cells[FLAT].stored = cells[FLAT_SHARE].stored = flat;
        cells[RUNNING_SHARE].stored = add_clamped(cells[RUNNING_SHARE].stored, flat);
        cells[CUM].stored = cells[CUM_SHARE].stored = graph_cum(graph, *vertex);
        cells[INLINED].text = str_of(inlinings[inlining].word);
        sheet_row(&sheet, heat_of(view, flat), cells);
    }
    sheet_end(&sheet);
}

bool write_top(struct report *report, struct error *err)
{
    (void)err;
    AUTO_REPORT_GRAPH struct report_graph g;
    top_graph_init(&g, report);
    const struct graph *graph = &g.graph;
    if (report->options->format == FORMAT_JSON) {
        struct json json = data_begin_report(report, "top");
        json_int(&json, "omitted",
                 (int64_t)(graph->dropped_nodes + graph->eligible - graph->shown.len));
        write_rows(report, graph, &json);
        data_end(&json, report->data);
        return true;
    }
    if (report->options->format == FORMAT_TEXT)
        legend_text(report, graph);
    else if (report->options->format == FORMAT_MARKDOWN)
        markdown_heading(report, report->out);
    write_rows(report, graph, NULL);
    return true;
}
