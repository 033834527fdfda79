#include "report/dot.h"

#include <ctype.h>
#include <math.h>

#include "encode/markup.h"
#include "profile/names.h"
#include "util/path.h"

enum {
    /* Graphviz refuses a string of 16 KiB, and an edge's tooltip holds two names. */
    MAX_NAME_LENGTH = 4000,
    BASE_FONT_SIZE = 8,
    MAX_FONT_GROWTH = 16,
};

struct drawing {
    const struct report *report;
    const struct graph *graph;
    struct out *out;
    uint32_t *ids;  /* by vertex, from 1 */
    bool *has_tags; /* by vertex */
    double largest_flat;
};

/* Graphviz decodes what looks like "&name;" or "&#0;", or copies it into an SVG file as it is. */
static bool starts_entity(struct str text)
{
    size_t end = 1;
    while (end < text.len && (isalnum((unsigned char)text.ptr[end]) || text.ptr[end] == '#'))
        end++;
    return end < text.len && text.ptr[end] == ';';
}

void out_dot_text(struct out *out, struct str text, const char *newline)
{
    AUTO_OUT struct out printable = {0};
    out_text_lines(&printable, text);
    for (struct str rest = out_contents(&printable); rest.len;) {
        const char c = rest.ptr[0];
        if (c == '\xef' && markup_replace_noncharacter(out, &rest))
            continue;
        if (c == '\\' || c == '"')
            out_char(out, '\\');
        if (c == '\n')
            out_puts(out, newline);
        else if (c == '&' && starts_entity(rest))
            out_puts(out, "&amp;");
        else
            out_char(out, c);
        rest = str_drop(rest, 1);
    }
}

void out_dot_value(const struct report *report, int64_t value)
{
    const struct quantity q = format_value(&report->notation, value);
    out_dot_text(report->out, quantity_str(&q), "");
}

static void write_name(struct out *out, struct str name)
{
    out_dot_text(out, str_take(name, MAX_NAME_LENGTH), "\\l");
    out_puts(out, name.len > MAX_NAME_LENGTH ? "\u2026" : "");
}

/* Grey near zero, and ever redder for a larger share; green for a negative one. */
static void write_color(const struct drawing *d, const char *attribute, int64_t value, bool fill)
{
    const double total = (double)magnitude(d->report->view.total);
    const double share = total > 0 ? fmin(fabs((double)value / total), 1) : value ? 1 : 0;
    const double brightness = fill ? 0.93 : 0.7;
    const double saturation = (fill ? 0.1 : 1) * (share < 0.2 ? share / 0.2 : 1);
    const int full = (int)(brightness * 255);
    const int faded = (int)(brightness * (1 - saturation * pow(share, 0.3)) * 255);
    out_printf(d->out, " %s=\"#%02x%02x%02x\"", attribute, value < 0 ? faded : full,
               value < 0 ? full : faded, (int)(brightness * (1 - saturation) * 255));
}

/* The name in a box has a line for each part. */
static void write_stacked_name(struct out *out, struct str name)
{
    AUTO_OUT struct out scratch = {0}, escaped = {0};
    write_name(&escaped, name_for_graph(name, &scratch));
    for (struct str rest = out_contents(&escaped); rest.len;) {
        if (str_consume(&rest, STR("[...]"))) {
            out_puts(out, "[\u2026]");
        } else if (str_consume(&rest, STR("::")) || str_consume(&rest, STR("."))) {
            out_puts(out, "\\n");
        } else {
            out_char(out, rest.ptr[0]);
            rest = str_drop(rest, 1);
        }
    }
}

static void write_box_title(const struct drawing *d, uint32_t vertex)
{
    const struct nodes *nodes = d->graph->nodes;
    const struct node *node = &nodes->list.items[graph_node(d->graph, vertex)];
    AUTO_OUT struct out name = {0}, file = {0}, object = {0};
    write_stacked_name(&name, nodes_string(nodes, node->name));
    if (node->file)
        write_name(&file, path_base(nodes_string(nodes, node->file)));
    if (node->object)
        write_name(&object, path_base(nodes_string(nodes, node->object)));
    node_write_label(node, out_contents(&name), out_contents(&file), out_contents(&object), "\\n",
                     d->out);
    out_puts(d->out, "\\n");
}

static void write_value_and_share(const struct drawing *d, int64_t value)
{
    const struct quantity share = format_percent(value, d->report->view.total);
    out_dot_value(d->report, value);
    out_printf(d->out, " (%s)", str_trim(quantity_str(&share)).ptr);
}

static void write_vertex(const struct drawing *d, uint32_t vertex)
{
    struct out *out = d->out;
    const int64_t flat = graph_flat(d->graph, vertex), cum = graph_cum(d->graph, vertex);
    out_printf(out, "N%u [label=\"", d->ids[vertex]);
    write_box_title(d, vertex);
    if (flat)
        write_value_and_share(d, flat);
    else
        out_char(out, '0');
    if (cum != flat) {
        out_puts(out, flat ? "\\nof " : " of ");
        write_value_and_share(d, cum);
    }
    const double growth =
        flat ? ceil(MAX_FONT_GROWTH * sqrt((double)magnitude(flat) / d->largest_flat)) : 0;
    out_printf(out, "\" id=\"node%u\" fontsize=%d shape=box tooltip=\"", d->ids[vertex],
               BASE_FONT_SIZE + (int)growth);
    write_name(out, graph_label(d->graph, vertex));
    out_puts(out, " (");
    out_dot_value(d->report, cum);
    out_puts(out, ")\"");
    write_color(d, "color", cum, false);
    write_color(d, "fillcolor", cum, true);
    out_puts(out, "]\n");
}

/* An attribute that grows from 1 to 1 + `steps` with the edge's share, left out while it is 1. */
static void write_graded(const struct drawing *d, const char *attribute, int64_t value,
                         unsigned steps)
{
    const __uint128_t grade =
        (__uint128_t)magnitude(value) * steps / magnitude(d->report->view.total);
    if (grade)
        out_printf(d->out, " %s=%u", attribute, 1 + (unsigned)MIN(grade, steps));
}

static void write_edge(const struct drawing *d, const struct edge *edge)
{
    struct out *out = d->out;
    const int64_t value = weight_value(&d->report->view, edge->weight);
    out_printf(out, "N%u -> N%u [label=\" ", d->ids[edge->caller], d->ids[edge->callee]);
    out_dot_value(d->report, value);
    out_puts(out, edge->inlined ? "\\n (inline)\"" : "\"");
    if (d->report->view.total) {
        write_graded(d, "weight", value, 100);
        write_graded(d, "penwidth", value, 5);
        write_color(d, "color", value, false);
    }
    for (int i = 0; i < 2; i++) {
        out_puts(out, i ? " labeltooltip=\"" : " tooltip=\"");
        write_name(out, graph_label(d->graph, edge->caller));
        out_puts(out, edge->indirect ? " ... " : " -> ");
        write_name(out, graph_label(d->graph, edge->callee));
        out_puts(out, " (");
        out_dot_value(d->report, value);
        out_puts(out, ")\"");
    }
    out_puts(out, edge->indirect ? " style=\"dotted\"" : "");
    out_puts(out, d->has_tags[edge->caller] ? " minlen=2]\n" : "]\n");
}

static void write_heading(const struct drawing *d)
{
    struct out *out = d->out;
    const struct profile *p = &d->report->view.profile;
    const string_id program = p->mappings.items[0].file;
    const struct str title = program ? path_base(profile_string(p, program)) : STR("unnamed");
    AUTO_OUT struct out legend = {0};
    legend_profile(d->report, &legend);
    legend_graph(d->report, d->graph, &legend);
    struct str first_line, rest;
    str_cut(out_contents(&legend), '\n', &first_line, &rest);

    out_puts(out, "digraph \"");
    write_name(out, title);
    out_puts(out, "\" {\nnode [style=filled fillcolor=\"#f8f8f8\"]\nsubgraph cluster_L { \"");
    write_name(out, first_line);
    out_puts(out, "\" [shape=box fontsize=16 label=\"");
    write_name(out, out_contents(&legend));
    out_puts(out, "\\lSee https://git.io/JfYMW for how to read the graph\\l\"");
    if (program) {
        out_puts(out, " tooltip=\"");
        write_name(out, title);
        out_char(out, '"');
    }
    out_puts(out, "] }\n");
}

bool write_dot(struct report *report, struct error *err)
{
    (void)err;
    struct graph_params params = report_graph_params(report, DEFAULT_GRAPH_NODES);
    params.order = ORDER_INTEREST;
    params.call_tree = report->options->call_tree;
    AUTO_REPORT_GRAPH struct report_graph g;
    report_graph_init(&g, report, report_node_shape(report), &params);
    const struct graph *graph = &g.graph;
    AUTO_FREE uint32_t *ids = mem_zeroed(graph->vertex_count, sizeof *ids);
    AUTO_FREE bool *has_tags = mem_zeroed(graph->vertex_count, sizeof *has_tags);
    struct drawing d = {report, graph, report->out, ids, has_tags, 0};
    for (uint32_t rank = 0; rank < graph->shown.len; rank++) {
        ids[graph->shown.items[rank]] = rank + 1;
        d.largest_flat =
            fmax(d.largest_flat, (double)magnitude(graph_flat(graph, graph->shown.items[rank])));
    }
    write_heading(&d);
    vec_for_each (vertex, &graph->shown) {
        write_vertex(&d, *vertex);
        has_tags[*vertex] = write_dot_tags(report, graph, *vertex, ids[*vertex]);
    }
    vec_for_each (edge, &graph->edges)
        if (ids[edge->caller])
            write_edge(&d, edge);
    out_puts(report->out, "}\n");
    return true;
}
