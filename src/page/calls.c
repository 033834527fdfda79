/* Functions between their callers and callees, found as -peek finds them. */
#include "page/data.h"
#include "query/edges.h"

/* The costs and calls of some of a view's samples. */
struct tally {
    struct cost *costs;
    edge_vec edges;
    struct key_set pairs; /* numbers the edges by their ends */
};

static void tally_deinit(struct tally *tally)
{
    free(tally->costs);
    vec_deinit(&tally->edges);
    key_set_deinit(&tally->pairs);
}

struct neighbours {
    struct page_source *source;
    struct tally all;
    struct tally base; /* its `costs` are NULL unless both sides of a diff are known */
    struct view base_view;
    index_vec rows;
    size_t count; /* of the rows, before they were cut to their limit */
};

static void neighbours_deinit(struct neighbours *n)
{
    tally_deinit(&n->all);
    tally_deinit(&n->base);
    profile_deinit(&n->base_view.profile);
    vec_deinit(&n->rows);
}

static bool is_negative(void *view, struct sample *sample, size_t index)
{
    (void)sample;
    return sample_weight(view, index).sum < 0;
}

static void find_costs(struct neighbours *n)
{
    const struct nodes *nodes = &n->source->nodes;
    const struct view *view = nodes->view;
    n->all.costs = stack_costs(view, &nodes->map, nodes->list.len);
    if (n->source->diff != DIFF_SIDES)
        return;
    n->base_view =
        (struct view){.query = view->query, .column = view->column, .counts = view->counts};
    profile_init_view(&n->base_view.profile, &view->profile);
    profile_filter_samples(&n->base_view.profile, is_negative, (void *)view);
    n->base.costs = stack_costs(&n->base_view, &nodes->map, nodes->list.len);
}

/* A function that did not change has no row in a table, but it has a frame to click. */
static void choose_rows(struct neighbours *n, const bool *chosen, size_t max_rows)
{
    struct nodes *nodes = &n->source->nodes;
    for (uint32_t node = 0; node < nodes->list.len; node++)
        if ((!chosen || chosen[node]) && (cost_deserves_row(&n->all.costs[node], false) ||
                                          (n->base.costs && n->base.costs[node].cum.sum)))
            vec_push(&n->rows, node);
    n->count = n->rows.len;
    page_trim_rows(&(struct ranking){nodes, .costs = n->all.costs, .count = nodes->list.len},
                   max_rows, &n->rows);
}

static void find_edges(struct neighbours *n)
{
    const struct nodes *nodes = &n->source->nodes;
    AUTO_FREE uint8_t *roles = mem_alloc(nodes->list.len, 1);
    memset(roles, ROLE_KEEP, nodes->list.len);
    vec_for_each (row, &n->rows)
        roles[*row] = ROLE_WANTED;
    const struct edge_search search = {roles, .also_outgoing = true};
    edges_find(nodes, search, &n->all.edges);
    if (!n->base.costs)
        return;
    edges_find(&(struct nodes){&n->base_view, .list = nodes->list, .map = nodes->map}, search,
               &n->base.edges);
    vec_for_each (edge, &n->base.edges)
        key_set_add(&n->base.pairs, key_of_pair(edge->caller, edge->callee));
}

static int compare_edges(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct edge *a = left, *b = right;
    const int order = COMPARE(magnitude(b->weight.sum), magnitude(a->weight.sum));
    return order ? order
                 : COMPARE(key_of_pair(a->caller, a->callee), key_of_pair(b->caller, b->callee));
}

static void write_row(const struct neighbours *n, uint32_t node)
{
    struct json *json = n->source->json;
    json_open(json, NULL, '[');
    page_write_cost(n->source, node, &n->all.costs[node]);
    if (n->base.costs) {
        json_int(json, NULL, -n->base.costs[node].flat.sum);
        json_int(json, NULL, -n->base.costs[node].cum.sum);
    }
    json_close(json, ']');
}

static void write_edge(const struct neighbours *n, const struct edge *edge)
{
    struct page_source *source = n->source;
    struct json *json = source->json;
    json_open(json, NULL, '[');
    json_int(json, NULL, name_list_place(&source->names, edge->caller));
    json_int(json, NULL, name_list_place(&source->names, edge->callee));
    json_int(json, NULL, edge->inlined);
    json_int(json, NULL, weight_value(&source->report->view, edge->weight));
    if (n->base.costs) {
        const uint32_t old = key_set_find(&n->base.pairs, key_of_pair(edge->caller, edge->callee));
        json_int(json, NULL, old == NO_INDEX ? 0 : -n->base.edges.items[old].weight.sum);
    }
    json_close(json, ']');
}

/* The sums of a diff's old side and of its new one. */
static void write_sides(const struct view *view, struct json *json)
{
    int64_t sums[2] = {0};
    for (size_t sample = 0; sample < view->profile.samples.len; sample++) {
        const int64_t value = sample_weight(view, sample).sum;
        sums[value > 0] += value;
    }
    json_open(json, "sides", '[');
    json_int(json, NULL, -sums[0]);
    json_int(json, NULL, sums[1]);
    json_close(json, ']');
}

void page_write_calls(struct page_source *source, const bool *chosen, size_t max_rows,
                      size_t max_edges)
{
    CLEANUP(neighbours_deinit) struct neighbours n = {.source = source};
    find_costs(&n);
    choose_rows(&n, chosen, max_rows);
    find_edges(&n);
    vec_sort(&n.all.edges, compare_edges, NULL);

    struct json *json = source->json;
    json_open(json, "calls", '{');
    json_int(json, "count", (int64_t)n.count);
    json_bool(json, "pruned", n.all.edges.len > max_edges);
    if (n.base.costs)
        write_sides(&source->report->view, json);
    json_open(json, "rows", '[');
    vec_for_each (node, &n.rows)
        write_row(&n, *node);
    json_close(json, ']');
    json_open(json, "edges", '[');
    for (size_t i = 0; i < MIN(n.all.edges.len, max_edges); i++)
        write_edge(&n, &n.all.edges.items[i]);
    json_close(json, ']');
    json_close(json, '}');
}
