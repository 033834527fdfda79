/* -callgrind. No report has more to say, so each call is written as it is found, and not kept. */
#include "report/callgrind/callgrind.h"

#include "query/callees.h"

/* A label starts with the address and the name, which nearly always decide without it. */
struct placed_node {
    uint64_t address;
    string_id name;
    uint32_t node;
};

static int compare_labels(const void *left, const void *right, void *nodes)
{
    const struct placed_node *a = left, *b = right;
    int order = 0;
    if (a->address == b->address) {
        const struct str first = nodes_string(nodes, a->name),
                         second = nodes_string(nodes, b->name);
        order = memcmp(first.ptr, second.ptr, MIN(first.len, second.len));
    } else if (a->address && b->address) {
        order = COMPARE(a->address, b->address);
    }
    return order ? order : nodes_compare(nodes, a->node, b->node);
}

static void rank_labels(struct callgrind *c)
{
    const uint32_t count = (uint32_t)c->nodes.list.len;
    AUTO_FREE struct placed_node *sorted = mem_alloc(count, sizeof *sorted);
    const struct node *nodes = c->nodes.list.items;
    for (uint32_t node = 0; node < count; node++)
        sorted[node] = (struct placed_node){nodes[node].address, nodes[node].name, node};
    sort_stable(sorted, count, sizeof *sorted, compare_labels, &c->nodes);
    c->label_ranks = mem_alloc(count, sizeof *c->label_ranks);
    vec_reserve(&c->by_label, count);
    for (uint32_t i = 0, rank = 0; i < count; i++) {
        rank += i && compare_labels(&sorted[i - 1], &sorted[i], &c->nodes);
        c->label_ranks[sorted[i].node] = rank;
        vec_push(&c->by_label, sorted[i].node);
    }
}

struct graph_writer {
    struct callgrind *callgrind;
    const struct cost *costs;
};

static void write_node(void *context, uint32_t node, struct edge *calls, size_t count)
{
    const struct graph_writer *w = context;
    callgrind_write_vertex(w->callgrind, node, w->costs[node].flat, calls, count);
}

static void choose_nodes(struct callgrind *c, const struct cost *costs)
{
    AUTO_VEC score_vec scores = {0};
    vec_reserve(&scores, c->by_label.len);
    vec_for_each (node, &c->by_label) {
        if (!callgrind_shows(c, &costs[*node]))
            continue;
        callgrind_count(c, &costs[*node]);
        vec_push(&scores,
                 (struct scored_row){magnitude(cost_of(&costs[*node], c->measure).sum), *node});
    }
    callgrind_sort_scores(&scores);
    vec_for_each (scored, &scores)
        vec_push(&c->shown, scored->row);
}

static void write_graph(struct callgrind *c)
{
    const uint32_t count = (uint32_t)c->nodes.list.len;
    AUTO_FREE struct cost *costs = stack_costs(c->nodes.view, &c->nodes.map, count);
    choose_nodes(c, costs);
    for (uint32_t node = 0; node < count; node++)
        vec_push(&c->vertex_nodes, node);
    function_names_init(&c->names, &c->nodes, &c->vertex_nodes, &c->shown);
    function_names_join(&c->names, (struct span){0, count});
    callgrind_write_header(c);
    callees_visit(&c->nodes, &c->shown, write_node, &(struct graph_writer){c, costs});
}

static void callgrind_deinit(struct callgrind *c)
{
    nodes_deinit(&c->nodes);
    vec_deinit(&c->by_label);
    free(c->label_ranks);
    vec_deinit(&c->vertex_nodes);
    vec_deinit(&c->shown);
    function_names_deinit(&c->names);
    vec_deinit(&c->objects.numbers);
    vec_deinit(&c->files.numbers);
}

bool write_callgrind(struct report *report, struct error *err)
{
    (void)err;
    CLEANUP(callgrind_deinit)
    struct callgrind c = {report, report->options->sort == SORT_CUM ? MEASURE_CUM : MEASURE_FLAT};
    nodes_init(&c.nodes, &report->view, (struct node_shape){BY_ADDRESSES, .with_objects = true});
    rank_labels(&c);
    if (report->options->call_tree)
        callgrind_write_tree(&c);
    else
        write_graph(&c);
    return true;
}
