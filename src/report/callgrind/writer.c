/* The lines of Callgrind's format. */
#include <math.h>

#include "report/callgrind/callgrind.h"

static const struct node *node_of(const struct callgrind *c, uint32_t vertex)
{
    return &c->nodes.list.items[c->vertex_nodes.items[vertex]];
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
    if (callee->object != c->previous->object)
        write_name(out, STR("cob="), &c->objects, &c->nodes.strings, callee->object);
    write_name(out, STR("cfl="), &c->files, &c->nodes.strings, callee->file);
    write_function_name(out, STR("cfn="), &c->names, edge->callee);
    out_puts(out, "calls=");
    out_uint(out, count_calls(c, edge), 0);
    out_char(out, ' ');
    write_position(c, callee);
    out_puts(out, "\n* *");
    write_cost(c, edge->weight);
}

static int compare_calls(const void *left, const void *right, void *context)
{
    const struct edge *a = left, *b = right;
    const struct callgrind *c = context;
    const uint32_t *nodes = c->vertex_nodes.items;
    int order = COMPARE(magnitude(b->weight.sum), magnitude(a->weight.sum));
    if (!order)
        order = COMPARE(c->label_ranks[nodes[a->callee]], c->label_ranks[nodes[b->callee]]);
    return order ? order : COMPARE(a->callee, b->callee);
}

/* Callees lie all over the tables, and waiting for each in turn would be a fifth of the time. */
static void prefetch_vertex(const struct callgrind *c, uint32_t vertex)
{
    prefetch(&node_of(c, vertex)->address);
    prefetch(&node_of(c, vertex)->object);
    prefetch(&c->label_ranks[c->vertex_nodes.items[vertex]]);
    prefetch(&c->names.tags[vertex]);
}

void callgrind_write_vertex(struct callgrind *c, uint32_t vertex, struct weight flat,
                            struct edge *calls, size_t count)
{
    struct out *out = c->report->out;
    const struct node *node = node_of(c, vertex);
    if (!c->previous || !function_names_are_one(&c->names, vertex, c->previous_vertex)) {
        write_name(out, STR("\nob="), &c->objects, &c->nodes.strings, node->object);
        write_name(out, STR("fl="), &c->files, &c->nodes.strings, node->file);
        write_function_name(out, STR("fn="), &c->names, vertex);
    }
    write_position(c, node);
    write_cost(c, flat);
    c->previous = node;
    c->previous_vertex = vertex;
    for (size_t i = 0; i < count; i++)
        prefetch_vertex(c, calls[i].callee);
    sort_stable(calls, count, sizeof *calls, compare_calls, c);
    for (size_t i = 0; i < count; i++)
        write_call(c, &calls[i]);
}

static int compare_scores(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct scored_row *a = left, *b = right;
    return COMPARE(b->score, a->score);
}

void callgrind_sort_scores(score_vec *scores)
{
    vec_sort(scores, compare_scores, NULL);
}

void callgrind_count(struct callgrind *c, const struct cost *cost)
{
    weight_add(&c->total, cost->flat);
    c->smallest = smallest_value(&c->report->view, cost, c->smallest);
}

void callgrind_write_header(struct callgrind *c)
{
    struct report *report = c->report;
    struct out *out = report->out;
    const struct view *view = &report->view;
    function_names_count(&c->names, &c->shown);
    c->sample_size = sample_size(view);
    if (c->shown.len)
        report_settle_unit(report, c->smallest, WHOLE_NUMBERS);
    const struct str asked = str_of(report->options->query.unit);
    const struct str unit = report->notation.to ? str_of(report->notation.to->symbol)
                                                : view_string(view, view_column(view)->unit);
    out_puts(out, "positions: instr line\nevents: ");
    out_sample_type(out, view);
    out_char(out, '(');
    /* pprof repeats the option as it was typed, unless it has chosen a unit itself. */
    out_text(out,
             (str_is(asked, "minimum") && c->shown.len) || str_is(asked, "auto") ? unit : asked);
    out_puts(out, ")\n");
    /* Without it, callgrind_annotate --inclusive takes its shares of the sum of all inclusive
     * costs. */
    if (c->total.sum > 0 && !c->total.count) {
        out_puts(out, "summary:");
        write_cost(c, c->total);
    }
}
