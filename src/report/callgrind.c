#include <math.h>

#include "report/writers.h"

#define UNKNOWN STR("???")

/* Callgrind's format names a thing once, and refers to it by number after that. */
struct callgrind {
    struct report *report;
    const struct graph *graph;
    struct pool *strings;
    struct key_set objects, files, names;
    string_id *function_names;   /* by vertex */
    double sample_size;          /* what one sample adds to a stored value, or 0 if unknown */
    const struct node *previous; /* of the last line of costs, from which positions count */
    string_id previous_name;
};

static const struct node *node_of(const struct callgrind *c, uint32_t vertex)
{
    return &c->graph->nodes->list.items[graph_node(c->graph, vertex)];
}

static void write_name(struct callgrind *c, const char *field, struct key_set *known,
                       string_id name)
{
    struct out *out = c->report->out;
    const size_t before = known->keys.len;
    out_puts(out, field);
    out_char(out, '(');
    out_uint(out, key_set_add(known, name) + 1, 0);
    out_char(out, ')');
    if (known->keys.len > before) {
        out_char(out, ' ');
        /* A reader would take an empty file for the caller's. */
        out_text(out, name ? pool_get(c->strings, name) : UNKNOWN);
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
static void name_functions(struct callgrind *c)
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
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++)
        c->function_names[vertex] = node_of(c, vertex)->name;
    AUTO_OUT struct out name = {0};
    for (size_t rank = 0; rank < graph->shown.len; rank++) {
        const uint32_t vertex = graph->shown.items[rank], identity = of_vertices[vertex];
        const uint32_t namesakes = group_sizes[identities.items[identity].namesakes];
        if (namesakes > 1) {
            out_clear(&name);
            const string_id own = c->function_names[vertex];
            out_str(&name, own ? pool_get(c->strings, own) : UNKNOWN);
            out_printf(&name, " [%u/%u]", ordinals[identity], namesakes);
            c->function_names[vertex] = pool_intern(c->strings, out_contents(&name));
        }
    }
}

static double sample_size(const struct view *view)
{
    const struct profile *p = &view->profile;
    const struct str unit = view_string(view, view_column(view)->unit);
    const double size =
        str_is(unit, "count")
            ? 1
            : (double)p->period * unit_ratio(view_string(view, p->period_type.unit), unit);
    return size * (double)view_column(view)->denominator;
}

/*
 * A profile does not count calls, so this gives the number of samples taken inside them. It is
 * never 0, since readers would then add the call's cost to the caller's own.
 */
static uint64_t count_calls(const struct callgrind *c, const struct edge *edge)
{
    const double samples = c->sample_size > 0 ? fabs((double)edge->weight.sum) / c->sample_size : 1;
    return (uint64_t)fmin(fmax(round(samples), 1), 0x1p62);
}

static void write_call(struct callgrind *c, const struct edge *edge)
{
    struct out *out = c->report->out;
    const struct node *callee = node_of(c, edge->callee);
    if (callee->object != node_of(c, edge->caller)->object)
        write_name(c, "cob=", &c->objects, callee->object);
    write_name(c, "cfl=", &c->files, callee->file);
    write_name(c, "cfn=", &c->names, c->function_names[edge->callee]);
    out_puts(out, "calls=");
    out_uint(out, count_calls(c, edge), 0);
    out_char(out, ' ');
    write_position(c, callee);
    out_puts(out, "\n* *");
    write_cost(c, edge->weight);
}

static void write_vertex(struct callgrind *c, uint32_t vertex)
{
    const struct node *node = node_of(c, vertex), *previous = c->previous;
    const string_id name = c->function_names[vertex];
    if (!previous || node->object != previous->object || node->file != previous->file ||
        name != c->previous_name) {
        write_name(c, "\nob=", &c->objects, node->object);
        write_name(c, "fl=", &c->files, node->file);
        write_name(c, "fn=", &c->names, name);
    }
    write_position(c, node);
    write_cost(c, c->graph->costs[vertex].flat);
    c->previous = node;
    c->previous_name = name;
    for_each_outgoing (edge, c->graph, vertex)
        write_call(c, edge);
}

/* Without it, callgrind_annotate --inclusive takes its shares of the sum of all inclusive costs. */
static void write_summary(const struct callgrind *c)
{
    struct weight total = {0};
    vec_for_each (vertex, &c->graph->shown)
        weight_add(&total, c->graph->costs[*vertex].flat);
    if (total.sum > 0 && !total.count) {
        out_puts(c->report->out, "summary:");
        write_cost(c, total);
    }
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
                          .function_names = mem_zeroed(g.graph.vertex_count, sizeof(string_id)),
                          sample_size(&report->view)};
    name_functions(&c);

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
    write_summary(&c);
    vec_for_each (vertex, &g.graph.shown)
        write_vertex(&c, *vertex);
    key_set_deinit(&c.objects);
    key_set_deinit(&c.files);
    key_set_deinit(&c.names);
    free(c.function_names);
    return true;
}
