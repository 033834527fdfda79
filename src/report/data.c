#include "report/data.h"

#include "encode/markdown.h"
#include "util/task.h"

static struct scaling scaling_of(const struct report *report)
{
    return (struct scaling){view_column(&report->view)->denominator, report->options->divide_by};
}

struct sheet report_sheet(const struct report *report, const struct sheet_column *columns,
                          size_t count, struct json *json)
{
    return (struct sheet){.format = report->options->format,
                          .columns = columns,
                          .column_count = count,
                          .notation = report->notation,
                          .total = report->view.total,
                          .scaling = scaling_of(report),
                          .out = report->out,
                          .json = json};
}

amount data_value(const struct report *report, int64_t value)
{
    return scaled_value(scaling_of(report), value);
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

void data_warnings(struct json *json, const struct dataset *data)
{
    const struct task *task = task_current();
    AUTO_VEC string_list borrowed = {0};
    vec_append(&borrowed, data->subject.warnings.items, data->subject.warnings.len);
    vec_append(&borrowed, data->base.warnings.items, data->base.warnings.len);
    if (task)
        vec_append(&borrowed, task->warnings.items, task->warnings.len);
    if (borrowed.len)
        json_strings(json, "warnings", &borrowed);
}

void data_end(struct json *json, const struct dataset *data)
{
    data_warnings(json, data);
    json_close(json, '}');
    out_char(json->out, '\n');
}

struct code_place node_place(const struct nodes *nodes, uint32_t index)
{
    const struct node *node = &nodes->list.items[index];
    const bool label_has_more = node->file || node->line || node->address;
    return (struct code_place){nodes_string(nodes, label_has_more ? node->name : 0),
                               nodes_string(nodes, node->file), node->line, node->column,
                               node->address};
}

void data_node(struct json *json, struct nodes *nodes, uint32_t index)
{
    const struct code_place place = node_place(nodes, index);
    json_string(json, "name", nodes_label(nodes, index));
    json_code_place(json, &place);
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
