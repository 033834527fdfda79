#include "report/data.h"

#include <inttypes.h>
#include <stdio.h>

#include "report/markdown.h"

long double data_value(const struct report *report, int64_t value)
{
    return (long double)value / view_column(&report->view)->denominator /
           report->options->divide_by;
}

struct json data_begin(struct out *out, const char *name, const struct view *view)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_string(&json, "report", str_of(name));
    json_string(&json, "type", view_string(view, view_column(view)->type));
    json_string(&json, "unit", view_string(view, view_column(view)->unit));
    json_bool(&json, "mean", view->query->mean);
    return json;
}

struct json data_begin_report(const struct report *report, const char *name)
{
    struct json json = data_begin(report->out, name, &report->view);
    json_number(&json, "total", data_value(report, report->view.total));
    json_int(&json, "duration_nanos", report->view.profile.duration_nanos);
    return json;
}

void data_end(struct json *json)
{
    json_close(json, '}');
    out_char(json->out, '\n');
}

void data_node(struct json *json, struct nodes *nodes, uint32_t index)
{
    const struct node *node = &nodes->list.items[index];
    json_string(json, "name", nodes_label(nodes, index));
    if (node->name && (node->file || node->line || node->address))
        json_string(json, "function", nodes_string(nodes, node->name));
    if (node->file)
        json_string(json, "file", nodes_string(nodes, node->file));
    if (node->line)
        json_int(json, "line", node->line);
    if (node->column)
        json_int(json, "column", node->column);
    if (node->address) {
        /* Text, because most readers of JSON would round a kernel's addresses. */
        char address[sizeof "0x" + 16];
        snprintf(address, sizeof address, "0x%" PRIx64, node->address);
        json_string(json, "address", str_of(address));
    }
}

void data_cost(struct json *json, const struct report *report, const struct cost *cost)
{
    json_number(json, "flat", data_value(report, weight_value(&report->view, cost->flat)));
    json_number(json, "cum", data_value(report, weight_value(&report->view, cost->cum)));
}

void data_vertex(struct json *json, const struct report *report, const struct graph *graph,
                 uint32_t vertex)
{
    data_node(json, graph->nodes, graph_node(graph, vertex));
    data_cost(json, report, &graph->costs[vertex]);
}

struct notation markdown_notation(struct notation notation)
{
    notation.suffix = STR("");
    return notation;
}

void markdown_filters(const struct options *options, struct out *page)
{
    AUTO_OUT struct out legend = {0};
    legend_filters(options, &legend);
    if (!legend.len)
        return;
    struct str lines = str_trim(out_contents(&legend)), line;
    if (str_next_field(&lines, '\n', &line))
        out_str(page, line);
    while (str_next_field(&lines, '\n', &line)) {
        out_char(page, ' ');
        out_markdown_code(page, str_trim(line));
    }
    out_puts(page, "\n\n");
}

void markdown_heading(const struct report *report, struct out *page)
{
    const struct view *view = &report->view;
    const struct notation notation = markdown_notation(report->notation);
    out_puts(page, view->query->mean ? "Mean " : "Total ");
    out_markdown_code(page, view_string(view, view_column(view)->type));
    out_printf(page, ": %s", format_value(&notation, view->total).text);
    if (report->notation.suffix.len && !notation.from) {
        out_char(page, ' ');
        out_markdown_code(page, report->notation.suffix);
    }
    out_puts(page, "\n\n");
    markdown_filters(report->options, page);
}
