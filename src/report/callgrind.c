#include <math.h>

#include "report/writers.h"

/* Callgrind's format names a thing once, and refers to it by number after that. */
struct callgrind {
    struct report *report;
    const struct graph *graph;
    struct pool *strings;
    struct key_set objects, files, names;
    string_id *callee_names; /* by vertex */
    const struct node *previous;
};

static const struct node *node_of(const struct callgrind *c, uint32_t vertex)
{
    return &c->graph->nodes->list.items[graph_node(c->graph, vertex)];
}

static void write_name(struct callgrind *c, const char *field, struct key_set *known,
                       string_id name)
{
    struct out *out = c->report->out;
    out_puts(out, field);
    if (name) {
        const size_t before = known->keys.len;
        out_char(out, '(');
        out_uint(out, key_set_add(known, name) + 1, 0);
        out_char(out, ')');
        if (known->keys.len > before) {
            out_char(out, ' ');
            out_text(out, pool_get(c->strings, name));
        }
    }
    out_char(out, '\n');
}

/* The address, or its distance from the previous one if that is shorter; then the line. */
static void write_position(const struct callgrind *c, const struct node *node)
{
    struct out *out = c->report->out;
    const int64_t distance = c->previous ? (int64_t)(node->address - c->previous->address) : 0;
    char digits[DECIMAL_MAX], *const end = digits + sizeof digits;
    const struct str decimal = str_between(format_decimal(end, magnitude(distance)), end);
    const size_t hex_length = (size_t)(67 - __builtin_clzll(node->address | 1)) / 4;
    if (c->previous && !distance) {
        out_char(out, '*');
    } else if (c->previous && 1 + decimal.len < 2 + hex_length) {
        out_char(out, distance < 0 ? '-' : '+');
        out_str(out, decimal);
    } else {
        out_puts(out, "0x");
        out_hex(out, node->address, 0);
    }
    out_char(out, ' ');
    out_int(out, node->line, 0);
}

static void write_cost(const struct callgrind *c, struct weight weight)
{
    const struct notation *notation = &c->report->notation;
    int64_t value = weight_value(&c->report->view, weight);
    if (notation->factor != 1 || notation->to != notation->from) {
        const double scaled = (double)value * notation->factor;
        value = (int64_t)fmax(
            fmin(notation->to ? unit_convert(scaled, notation->from, notation->to) : scaled,
                 0x1p62),
            -0x1p62);
    }
    out_char(c->report->out, ' ');
    out_int(c->report->out, value, 0);
    out_char(c->report->out, '\n');
}

/* What tells apart the functions that share a name and a file. */
struct identity {
    uint32_t namesakes, parent;
    string_id object;
    int32_t start_line;
};

/* Readers take a name and a file for one function, so namesakes get "[1/2]" and "[2/2]". */
static void name_callees(struct callgrind *c)
{
    const struct graph *graph = c->graph;
    CLEANUP(key_set_deinit) struct key_set groups = {0};
    CLEANUP(table_deinit) struct table table = {0};
    AUTO_VEC VEC(struct identity) identities = {0};
    AUTO_FREE uint32_t *group_sizes = mem_zeroed(graph->shown.len, sizeof *group_sizes);
    AUTO_FREE uint32_t *ordinals = mem_zeroed(graph->shown.len, sizeof *ordinals); /* by identity */
    AUTO_FREE uint32_t *of_vertices = mem_zeroed(graph->vertex_count, sizeof *of_vertices);
    vec_reserve(&identities, graph->shown.len);
    vec_for_each (vertex, &graph->shown) {
        const struct node *node = node_of(c, *vertex);
        const struct identity identity = {
            key_set_add(&groups, key_of_pair(node->name, node->file)),
            graph->tree.leaves ? graph->tree.branches.items[*vertex].parent : 0, node->object,
            node->start_line};
        const uint32_t index = of_vertices[*vertex] = table_intern(&table, &identities, &identity);
        if (!ordinals[index])
            ordinals[index] = ++group_sizes[identity.namesakes];
    }
    AUTO_OUT struct out name = {0};
    for (size_t rank = 0; rank < graph->shown.len; rank++) {
        const uint32_t vertex = graph->shown.items[rank], identity = of_vertices[vertex];
        const uint32_t namesakes = group_sizes[identities.items[identity].namesakes];
        c->callee_names[vertex] = node_of(c, vertex)->name;
        if (namesakes > 1) {
            out_clear(&name);
            out_str(&name, pool_get(c->strings, c->callee_names[vertex]));
            out_printf(&name, " [%u/%u]", ordinals[identity], namesakes);
            c->callee_names[vertex] = pool_intern(c->strings, out_contents(&name));
        }
    }
}

static void write_vertex(struct callgrind *c, uint32_t vertex)
{
    struct out *out = c->report->out;
    const struct node *node = node_of(c, vertex), *previous = c->previous;
    if (!previous || node->object != previous->object || node->file != previous->file ||
        node->name != previous->name) {
        write_name(c, "\nob=", &c->objects, node->object);
        write_name(c, "fl=", &c->files, node->file);
        write_name(c, "fn=", &c->names, node->name);
    }
    write_position(c, node);
    write_cost(c, c->graph->costs[vertex].flat);
    for_each_outgoing (edge, c->graph, vertex) {
        write_name(c, "cfl=", &c->files, node_of(c, edge->callee)->file);
        write_name(c, "cfn=", &c->names, c->callee_names[edge->callee]);
        out_puts(out, "calls=0 ");
        write_position(c, node_of(c, edge->callee));
        out_puts(out, "\n* *");
        write_cost(c, edge->weight);
    }
    c->previous = node;
}

bool write_callgrind(struct report *report, struct error *err)
{
    (void)err;
    const struct graph_params params = {report_graph_params(report, 0).order,
                                        .call_tree = report->options->call_tree,
                                        .drop_negative = report->options->drop_negative};
    AUTO_REPORT_GRAPH struct report_graph g;
    report_graph_init(&g, report, (struct node_shape){BY_ADDRESSES, .with_objects = true}, &params,
                      WHOLE_NUMBERS);
    struct callgrind c = {report, &g.graph, &g.nodes.strings,
                          .callee_names = mem_zeroed(g.graph.vertex_count, sizeof(string_id))};
    name_callees(&c);

    struct out *out = report->out;
    const struct view *view = &report->view;
    const struct str asked = str_of(report->options->query.unit);
    const struct str unit = report->notation.to ? str_of(report->notation.to->symbol)
                                                : view_string(view, view_column(view)->unit);
    out_puts(out, "positions: instr line\nevents: ");
    out_sample_type(out, view);
    out_char(out, '(');
    /* pprof repeats the option as it was typed, unless it has chosen a unit itself. */
    out_text(out, (str_is(asked, "minimum") && g.graph.shown.len) || str_is(asked, "auto") ? unit
                                                                                           : asked);
    out_puts(out, ")\n");
    vec_for_each (vertex, &g.graph.shown)
        write_vertex(&c, *vertex);
    key_set_deinit(&c.objects);
    key_set_deinit(&c.files);
    key_set_deinit(&c.names);
    free(c.callee_names);
    return true;
}
