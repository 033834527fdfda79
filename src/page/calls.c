/* Functions between their callers and callees, found as -peek finds them. */
#include "page/data.h"
#include "query/callees.h"

struct neighbours {
    struct page_source *source;
    const struct cost *costs;
    index_vec rows;
    size_t count;           /* of the rows, before they were cut to their limit */
    uint8_t *roles;         /* by node; those of the rows are wanted */
    struct page_sums *sums; /* once it is pruned, edge `max_edges` - 1 is the one to beat */
    size_t max_edges;

    /* The old side of a diff. `base_costs` is NULL unless both sides are known. */
    struct view base_view;
    struct cost *base_costs;
    struct key_set pairs;  /* numbers the edges by their ends */
    int64_t *base_weights; /* by edge */
};

static void neighbours_deinit(struct neighbours *n)
{
    vec_deinit(&n->rows);
    free(n->roles);
    profile_deinit(&n->base_view.profile);
    free(n->base_costs);
    key_set_deinit(&n->pairs);
    free(n->base_weights);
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
    n->costs = page_costs(n->source);
    if (n->source->diff != DIFF_SIDES)
        return;
    n->base_view =
        (struct view){.query = view->query, .column = view->column, .counts = view->counts};
    profile_init_view(&n->base_view.profile, &view->profile);
    profile_filter_samples(&n->base_view.profile, is_negative, (void *)view);
    n->base_costs = stack_costs(&n->base_view, &nodes->map, nodes->list.len);
}

/* A function that did not change has no row in a table, but it has a frame to click. */
static void choose_rows(struct neighbours *n, const bool *chosen, size_t max_rows)
{
    struct nodes *nodes = &n->source->nodes;
    for (uint32_t node = 0; node < nodes->list.len; node++)
        if ((!chosen || chosen[node]) && (cost_deserves_row(&n->costs[node], false) ||
                                          (n->base_costs && n->base_costs[node].cum.sum)))
            vec_push(&n->rows, node);
    n->count = n->rows.len;
    page_trim_rows(&(struct ranking){nodes, .costs = n->costs, .count = nodes->list.len}, max_rows,
                   &n->rows);
}

static int compare_edges(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct edge *a = left, *b = right;
    const int order = COMPARE(magnitude(b->weight.sum), magnitude(a->weight.sum));
    return order ? order
                 : COMPARE(key_of_pair(a->caller, a->callee), key_of_pair(b->caller, b->callee));
}

static void keep_heaviest(struct neighbours *n)
{
    vec_sort(&n->sums->edges, compare_edges, NULL);
    n->sums->is_pruned |= n->sums->edges.len > n->max_edges;
    n->sums->edges.len = MIN(n->sums->edges.len, n->max_edges);
}

static void offer_edges(void *context, uint32_t caller, struct edge *edges, size_t count)
{
    (void)caller;
    struct neighbours *n = context;
    for (size_t i = 0; i < count; i++) {
        const struct edge *edge = &edges[i];
        if ((n->sums->is_pruned &&
             compare_edges(edge, &n->sums->edges.items[n->max_edges - 1], NULL) > 0) ||
            (n->roles[edge->caller] != ROLE_WANTED && n->roles[edge->callee] != ROLE_WANTED))
            continue;
        vec_push(&n->sums->edges, *edge);
        if (n->sums->edges.len == 2 * n->max_edges)
            keep_heaviest(n);
    }
}

static void note_base_weights(void *context, uint32_t caller, struct edge *edges, size_t count)
{
    (void)caller;
    struct neighbours *n = context;
    for (size_t i = 0; i < count; i++) {
        const uint32_t kept =
            key_set_find(&n->pairs, key_of_pair(edges[i].caller, edges[i].callee));
        if (kept != NO_INDEX)
            n->base_weights[kept] = edges[i].weight.sum;
    }
}

/* Gives `visit` the calls of the rows and, if there are many rows, all other calls too. */
static void visit_calls(struct neighbours *n, const struct view *view, callees_visitor *visit)
{
    enum { MANY_ROWS = 1000 };
    const struct nodes nodes = {view, .list = n->source->nodes.list, .map = n->source->nodes.map};
    if (n->rows.len >= MANY_ROWS) {
        callees_visit(&nodes, NULL, visit, n);
        return;
    }
    AUTO_VEC edge_vec edges = {0};
    edges_find(&nodes, (struct edge_search){n->roles, .also_outgoing = true}, &edges);
    visit(n, NO_INDEX, edges.items, edges.len);
}

static void find_edges(struct neighbours *n)
{
    const struct nodes *nodes = &n->source->nodes;
    n->roles = memset(mem_alloc(nodes->list.len, 1), ROLE_KEEP, nodes->list.len);
    vec_for_each (row, &n->rows)
        n->roles[*row] = ROLE_WANTED;
    if (!n->sums->has_edges) {
        visit_calls(n, nodes->view, offer_edges);
        keep_heaviest(n);
        n->sums->has_edges = true;
    }
    if (!n->base_costs)
        return;
    vec_for_each (edge, &n->sums->edges)
        key_set_add(&n->pairs, key_of_pair(edge->caller, edge->callee));
    n->base_weights = mem_zeroed(n->sums->edges.len, sizeof *n->base_weights);
    visit_calls(n, &n->base_view, note_base_weights);
}

static void write_row(const struct neighbours *n, uint32_t node)
{
    struct json *json = n->source->json;
    json_open(json, NULL, '[');
    page_write_cost(n->source, node, &n->costs[node]);
    if (n->base_costs) {
        json_int(json, NULL, -n->base_costs[node].flat.sum);
        json_int(json, NULL, -n->base_costs[node].cum.sum);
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
    if (n->base_costs)
        json_int(json, NULL, -n->base_weights[edge - n->sums->edges.items]);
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
    CLEANUP(neighbours_deinit) struct neighbours n = {source, .sums = &source->sums, max_edges};
    find_costs(&n);
    choose_rows(&n, chosen, max_rows);
    find_edges(&n);

    struct json *json = source->json;
    json_open(json, "calls", '{');
    json_int(json, "count", (int64_t)n.count);
    json_bool(json, "pruned", n.sums->is_pruned);
    if (n.base_costs)
        write_sides(&source->report->view, json);
    json_open(json, "rows", '[');
    vec_for_each (node, &n.rows)
        write_row(&n, *node);
    json_close(json, ']');
    json_open(json, "edges", '[');
    vec_for_each (edge, &n.sums->edges)
        write_edge(&n, edge);
    json_close(json, ']');
    json_close(json, '}');
}
