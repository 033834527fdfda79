#include "query/graph.h"

#include <math.h>

#include "query/ranking.h"
#include "util/groups.h"

struct trimming {
    struct graph *graph;
    const struct graph_params *params;
    uint64_t node_cutoff;
};

static struct ranking ranking_of(const struct graph *graph)
{
    return (struct ranking){graph->nodes, graph->tree.leaves ? graph->tree.branches.items : NULL,
                            graph->costs, graph->vertex_count};
}

static void sort_by_interest(struct graph *graph)
{
    AUTO_VEC score_vec scores = {0};
    vec_for_each (vertex, &graph->shown) {
        /* In pprof the magnitude of INT64_MIN is negative, which puts that score below zero. */
        const int64_t interest = graph_interest(graph, *vertex);
        vec_push(&scores,
                 (struct scored_row){interest == INT64_MIN ? 0 : magnitude(interest) + 1, *vertex});
    }
    const struct ranking ranking = ranking_of(graph);
    ranking_sort_scores(&ranking, &scores, 0, &graph->shown);
}

static int compare_weights(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct edge *a = left, *b = right;
    return COMPARE(magnitude(b->weight.sum), magnitude(a->weight.sum));
}

static int compare_vertices(const void *left, const void *right, void *context)
{
    const struct graph *graph = context;
    return nodes_compare(graph->nodes, graph_node(graph, *(const uint32_t *)left),
                         graph_node(graph, *(const uint32_t *)right));
}

/* For each vertex that has an edge, a number that orders it as its label does. */
static uint32_t *rank_by_label(const struct graph *graph)
{
    uint32_t *ranks = new_index_map(graph->vertex_count);
    vec_for_each (edge, &graph->edges)
        ranks[edge->caller] = ranks[edge->callee] = 0;
    AUTO_VEC index_vec vertices = {0};
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++)
        if (!ranks[vertex])
            vec_push(&vertices, vertex);
    vec_sort(&vertices, compare_vertices, graph);
    for (size_t i = 1; i < vertices.len; i++) {
        const uint32_t *const vertex = &vertices.items[i];
        ranks[*vertex] = ranks[vertex[-1]] + !!compare_vertices(vertex - 1, vertex, (void *)graph);
    }
    return ranks;
}

static int compare_edges(const void *left, const void *right, void *context)
{
    const struct edge *a = left, *b = right;
    const uint32_t *ranks = context;
    int order = compare_weights(a, b, NULL);
    if (!order)
        order = COMPARE(key_of_pair(ranks[a->caller], ranks[a->callee]),
                        key_of_pair(ranks[b->caller], ranks[b->callee]));
    return order ? order
                 : COMPARE(key_of_pair(a->caller, a->callee), key_of_pair(b->caller, b->callee));
}

static void free_edge_index(struct graph *graph)
{
    free(graph->incoming);
    free(graph->incoming_starts);
    free(graph->outgoing);
    free(graph->outgoing_starts);
}

static void index_edges(struct graph *graph)
{
    free_edge_index(graph);
    vec_group_by(&graph->edges, callee, graph->vertex_count, &graph->incoming,
                 &graph->incoming_starts);
    vec_group_by(&graph->edges, caller, graph->vertex_count, &graph->outgoing,
                 &graph->outgoing_starts);
}

static void sort_edges(struct graph *graph)
{
    AUTO_FREE uint32_t *ranks = rank_by_label(graph);
    vec_sort(&graph->edges, compare_edges, ranks);
    index_edges(graph);
}

static void remove_edges(struct graph *graph, const bool *removed)
{
    const size_t count = graph->edges.len;
    graph->edges.len = 0;
    for (size_t i = 0; i < count; i++)
        if (!removed[i])
            graph->edges.items[graph->edges.len++] = graph->edges.items[i];
    index_edges(graph);
}

/* Connects each kept branch to its nearest kept ancestor. */
static void find_tree_edges(struct graph *graph, const uint8_t *roles)
{
    const struct branch *branches = graph->tree.branches.items;
    AUTO_FREE struct edge *up = mem_alloc(graph->vertex_count, sizeof *up);
    graph->edges.len = 0;
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        const uint32_t parent = branches[i].parent;
        up[i] = (struct edge){parent, i, branches[i].cost.cum, branches[i].inlined, false};
        if (parent != NO_INDEX && roles[parent] == ROLE_SKIP) {
            up[i].caller = up[parent].caller;
            up[i].inlined &= up[parent].inlined;
            up[i].indirect = true;
        }
        if (roles[i] != ROLE_SKIP && up[i].caller != NO_INDEX)
            vec_push(&graph->edges, up[i]);
    }
}

static void find_edges(const struct trimming *t)
{
    struct graph *graph = t->graph;
    const struct graph_params *params = t->params;
    const bool all = !params->around;
    AUTO_FREE uint8_t *roles = mem_alloc(graph->vertex_count, 1);
    const bool bridged = graph->bridged || (graph->tree.leaves && params->order == ORDER_CUM);
    memset(roles, bridged ? ROLE_SKIP : all ? ROLE_WANTED : ROLE_KEEP, graph->vertex_count);
    vec_for_each (vertex, &graph->shown)
        roles[*vertex] = all ? ROLE_WANTED : ROLE_KEEP;
    vec_for_each (vertex, &graph->matches)
        roles[*vertex] = ROLE_WANTED;
    if (graph->tree.leaves) {
        find_tree_edges(graph, roles);
    } else {
        const struct edge_search search = {roles, params->around != NULL,
                                           params->order == ORDER_INTEREST};
        edges_find(graph->nodes, search, &graph->edges);
    }
    if (params->order == ORDER_INTEREST)
        vec_sort(&graph->edges, compare_weights, NULL);
    index_edges(graph);
}

static size_t drop_light_edges(struct graph *graph)
{
    const size_t before = graph->edges.len;
    AUTO_FREE bool *light = mem_zeroed(before, sizeof *light);
    vec_for_each (vertex, &graph->shown)
        for_each_incoming (edge, graph, *vertex)
            light[edge - graph->edges.items] = magnitude(edge->weight.sum) < graph->edge_cutoff;
    remove_edges(graph, light);
    return before - graph->edges.len;
}

static uint64_t fraction_of(int64_t total, double fraction)
{
    return (uint64_t)fmin(fabs((double)total * fraction), 0x1p63);
}

/* In a diff, a large flat can hide behind a cum that cancels out. */
static uint64_t size_of(const struct cost *cost)
{
    return MAX(magnitude(cost->cum.sum), magnitude(cost->flat.sum));
}

/* What there is before anything is cut for its size. */
struct census {
    bool drop_negative;
    size_t count;
    int64_t total;
    uint64_t smallest;
} __attribute__((aligned(64))); /* so that two workers never share a cache line */

static void count_cost(struct census *census, const struct cost *cost)
{
    if (!cost_deserves_row(cost, census->drop_negative))
        return;
    census->count++;
    census->total += cost->flat.sum;
    census->smallest = MIN(census->smallest, size_of(cost));
}

static void count_branch(void *parts, struct visit visit)
{
    count_cost((struct census *)parts + visit.worker, &visit.branch->cost);
}

static void count_branches(struct nodes *nodes, struct census *census)
{
    struct census parts[MAX_WORKERS];
    for (size_t i = 0; i < MAX_WORKERS; i++)
        parts[i] = *census;
    call_tree_visit(nodes, false, VISIT_ANY, count_branch, parts);
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        census->count += parts[i].count;
        census->total += parts[i].total;
        census->smallest = MIN(census->smallest, parts[i].smallest);
    }
}

/* The whole tree can be far larger than the profile, so it is only counted, and then built as far
 * as it will be shown. */
static void measure_branches(struct graph *graph, double node_fraction, struct census *census)
{
    count_branches(graph->nodes, census);
    const uint64_t cutoff = MIN(fraction_of(census->total, node_fraction), INT64_MAX);
    call_tree_init(
        &graph->tree, graph->nodes,
        (struct tree_params){.least_width = census->smallest < cutoff ? (int64_t)cutoff : 0,
                             .with_leaves = true});
    graph->vertex_count = graph->tree.branches.len;
    graph->costs = mem_zeroed(graph->vertex_count, sizeof *graph->costs);
    for (size_t i = 0; i < graph->vertex_count; i++)
        if (graph->tree.branches.items[i].node != PRUNED_NODES)
            graph->costs[i] = graph->tree.branches.items[i].cost;
}

static void measure_nodes(struct graph *graph, struct census *census)
{
    graph->vertex_count = graph->nodes->list.len;
    graph->costs = stack_costs(graph->nodes->view, &graph->nodes->map, graph->vertex_count);
    for (size_t i = 0; i < graph->vertex_count; i++)
        count_cost(census, &graph->costs[i]);
}

static void choose_vertices(struct trimming *t)
{
    struct graph *graph = t->graph;
    struct census census = {t->params->drop_negative, .smallest = UINT64_MAX};
    if (t->params->call_tree)
        measure_branches(graph, t->params->node_fraction, &census);
    else
        measure_nodes(graph, &census);
    t->node_cutoff = fraction_of(census.total, t->params->node_fraction);
    graph->edge_cutoff = fraction_of(census.total, t->params->edge_fraction);
    const struct ranking ranking = ranking_of(graph);
    ranking_candidates(&ranking, t->params->drop_negative, &graph->shown);
    vec_for_each (vertex, &graph->shown)
        if (size_of(&graph->costs[*vertex]) >= t->node_cutoff)
            graph->shown.items[graph->eligible++] = *vertex;
    graph->dropped_nodes = census.count - graph->eligible;
    graph->shown.len = graph->eligible;
    graph->bridged = graph->dropped_nodes > 0;
}

/* Whether the limit on the count removed any. */
static bool keep_first(struct trimming *t, size_t count)
{
    if (!count || count >= t->graph->shown.len)
        return false;
    t->graph->shown.len = count;
    return t->graph->bridged = true;
}

/* How many vertices fit in `boxes`, given that their tags take boxes too. */
static size_t vertices_that_fit(const struct graph *graph, size_t boxes)
{
    size_t count = 0;
    for (size_t used = 0; used < boxes && count < graph->shown.len; count++) {
        const uint32_t vertex = graph->shown.items[count];
        size_t tags = 0;
        for (uint32_t i = graph->tag_starts[vertex]; i < graph->tag_starts[vertex + 1]; i++)
            tags += graph->tags.items[i].cost.flat.sum != 0;
        used += 1 + MIN(tags, MAX_TAG_BOXES);
    }
    return count;
}

/* Interest depends on the edges, which change when vertices go; so a picture takes two rounds. */
static void trim_picture(struct trimming *t)
{
    struct graph *graph = t->graph;
    graph_find_tags(graph, t->node_cutoff);
    find_edges(t);
    sort_by_interest(graph);
    const size_t limit = t->params->node_count;
    const bool cut = keep_first(t, vertices_that_fit(graph, limit));
    if (cut) {
        find_edges(t);
        sort_by_interest(graph);
    }
    const size_t dropped = drop_light_edges(graph);
    sort_edges(graph);
    /* pprof reports no dropped edges when it had a limit to apply and everything fitted. */
    graph->dropped_edges = cut || !limit ? dropped : 0;
    AUTO_FREE bool *redundant = mem_zeroed(graph->edges.len, sizeof *redundant);
    if (!graph->tree.leaves)
        graph_mark_redundant_edges(graph, redundant);
    remove_edges(graph, redundant);
}

static void find_matches(struct graph *graph, struct pattern *pattern)
{
    vec_for_each (vertex, &graph->shown)
        if (pattern_matches(pattern, graph_label(graph, *vertex)))
            vec_push(&graph->matches, *vertex);
}

void graph_init(struct graph *graph, struct nodes *nodes, const struct graph_params *params)
{
    *graph = (struct graph){.nodes = nodes};
    struct trimming t = {.graph = graph, .params = params};
    choose_vertices(&t);
    if (params->order == ORDER_INTEREST) {
        trim_picture(&t);
        return;
    }
    if (params->around)
        find_matches(graph, params->around);
    const struct ranking ranking = ranking_of(graph);
    ranking_sort(&ranking, params->order == ORDER_CUM ? MEASURE_CUM : MEASURE_FLAT,
                 params->node_count, params->around ? &graph->matches : &graph->shown);
    graph->bridged |= graph->shown.len < graph->eligible;
    if (params->without_edges)
        return;
    find_edges(&t);
    if (graph->edge_cutoff)
        drop_light_edges(graph);
    sort_edges(graph);
}

void graph_deinit(struct graph *graph)
{
    call_tree_deinit(&graph->tree);
    free(graph->costs);
    vec_deinit(&graph->shown);
    vec_deinit(&graph->matches);
    vec_deinit(&graph->edges);
    free_edge_index(graph);
    vec_deinit(&graph->tags);
    free(graph->tag_starts);
}
