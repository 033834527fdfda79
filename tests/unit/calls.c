/* The call tree and the calls of large profiles, held to other ways of finding the same. */
#include "query/call_tree.h"
#include "query/callees.h"
#include "random_profile.h"

struct expected_edges {
    edge_vec edges;
    struct key_set pairs;
    const index_vec *callers;
    size_t visits, found;
};

static void check_callees(void *context, uint32_t caller, struct edge *edges, size_t count)
{
    struct expected_edges *e = context;
    CHECK(caller == e->callers->items[e->visits++], "visit %zu", e->visits);
    for (size_t i = 0; i < count; i++) {
        const uint32_t at = key_set_find(&e->pairs, key_of_pair(caller, edges[i].callee));
        CHECK(at != NO_INDEX && edges[i].caller == caller &&
                  edges[i].weight.sum == e->edges.items[at].weight.sum &&
                  edges[i].weight.count == e->edges.items[at].weight.count &&
                  edges[i].inlined == e->edges.items[at].inlined,
              "from %u to %u", caller, edges[i].callee);
    }
    e->found += count;
}

static void sorting_finds_the_calls_that_hashing_does(const struct nodes *nodes)
{
    const size_t count = nodes->list.len;
    AUTO_VEC index_vec callers = {0};
    for (uint32_t node = (uint32_t)count; node-- > 0;)
        if (node % 7)
            vec_push(&callers, node);
    struct expected_edges e = {.callers = &callers};
    AUTO_FREE uint8_t *roles = memset(mem_alloc(count, 1), ROLE_WANTED, count);
    edges_find(nodes, (struct edge_search){roles}, &e.edges);
    size_t wanted = 0;
    vec_for_each (edge, &e.edges) {
        key_set_add(&e.pairs, key_of_pair(edge->caller, edge->callee));
        wanted += edge->caller % 7 != 0;
    }
    callees_visit(nodes, &callers, check_callees, &e);
    CHECK(wanted && e.found == wanted && e.visits == callers.len, "%zu of %zu", e.found, wanted);
    vec_deinit(&e.edges);
    key_set_deinit(&e.pairs);
}

/* A sum that changes with any edge, and not with their order. */
static uint64_t fingerprint_of_edges(const struct nodes *nodes, struct edge_search search)
{
    AUTO_VEC edge_vec edges = {0};
    edges_find(nodes, search, &edges);
    uint64_t sum = 0;
    vec_for_each (edge, &edges) {
        const int64_t facts[] = {edge->caller,     edge->callee,       edge->inlined,
                                 edge->weight.sum, edge->weight.count, edge->indirect};
        sum += hash_bytes(facts, sizeof facts);
    }
    return sum;
}

/* So many wanted nodes make edges_find() sort the calls, though these are in no stack. */
static void unused_nodes_change_no_edge(const struct nodes *nodes, uint64_t seed)
{
    struct nodes padded = *nodes;
    padded.list.len += 100000;
    AUTO_FREE uint8_t *roles = memset(mem_alloc(padded.list.len, 1), ROLE_WANTED, padded.list.len);
    for (size_t node = 0; node < nodes->list.len; node++)
        roles[node] = (uint8_t)random_below(&seed, ROLE_WANTED + 1);
    for (int also_outgoing = 0; also_outgoing < 2; also_outgoing++) {
        const struct edge_search search = {roles, also_outgoing};
        const uint64_t hashed = fingerprint_of_edges(nodes, search);
        CHECK(hashed && hashed == fingerprint_of_edges(&padded, search), "%d", also_outgoing);
    }
}

/* A sum that changes with any branch, and not with their order. */
static uint64_t fingerprint(const struct branch *branch, uint32_t depth)
{
    const int64_t facts[] = {branch->node,         depth,
                             branch->inlined,      branch->children.count,
                             branch->cost.cum.sum, branch->cost.flat.sum};
    return hash_bytes(facts, sizeof facts);
}

struct summary {
    size_t count;
    uint64_t fingerprint;
    int64_t least;
};

/* `limit` is applied to the finished tree, unless it is 0. */
static struct summary summary_of(struct nodes *nodes, struct tree_params params, size_t limit)
{
    AUTO_CALL_TREE struct call_tree tree;
    call_tree_init(&tree, nodes, params);
    if (limit)
        call_tree_limit(&tree, limit);
    struct summary summary = {.least = tree.least};
    for (AUTO_TREE_WALK struct tree_walk walk = {&tree}; tree_walk_next(&walk); summary.count++)
        summary.fingerprint += fingerprint(walk.branch, walk.depth);
    return summary;
}

static void a_limited_tree_is_the_fullest_that_fits(struct nodes *nodes, size_t most,
                                                    uint32_t depth)
{
    const struct summary limited =
        summary_of(nodes, (struct tree_params){.max_depth = depth, .max_branches = most}, 0);
    const int64_t least = limited.least;
    const struct summary same =
        summary_of(nodes, (struct tree_params){.least_width = least, depth}, 0);
    const struct tree_params finer_params = {.least_width = least * 7 / 8, depth};
    const struct summary finer = summary_of(nodes, finer_params, 0);
    CHECK(limited.count <= most && limited.fingerprint == same.fingerprint &&
              (!least || finer.count > most),
          "%zu branches for a limit of %zu, and %zu next", limited.count, most, finer.count);
    CHECK(summary_of(nodes, finer_params, most).fingerprint == limited.fingerprint,
          "a limit of %zu, afterwards", most);
}

static void add_fingerprint(void *sums, struct visit visit)
{
    ((uint64_t *)sums)[visit.worker] += fingerprint(visit.branch, visit.depth);
}

static void every_order_visits_the_whole_tree(struct nodes *nodes, bool inverted)
{
    const struct summary whole = summary_of(nodes, (struct tree_params){inverted}, 0);
    for (enum visit_order order = VISIT_WIDEST_FIRST; order <= VISIT_ANY; order++) {
        uint64_t sums[MAX_WORKERS] = {0}, sum = 0;
        call_tree_visit(nodes, inverted, order, add_fingerprint, sums);
        for (size_t i = 0; i < MAX_WORKERS; i++)
            sum += sums[i];
        CHECK(sum == whole.fingerprint, "order %d", order);
    }
}

static void check_profile(uint64_t seed, size_t samples)
{
    AUTO_PROFILE struct profile profile;
    random_profile(seed, samples, &profile);
    const struct query query = {.granularity = seed % 2 ? BY_FUNCTIONS : BY_LINES,
                                .mean = seed % 3 == 0};
    AUTO_VIEW struct view view;
    struct error err;
    CHECK(view_init(&view, &profile, &query, &err), "%s", err.message);
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, &view, (struct node_shape){.granularity = query.granularity});
    sorting_finds_the_calls_that_hashing_does(&nodes);
    unused_nodes_change_no_edge(&nodes, seed);
    every_order_visits_the_whole_tree(&nodes, seed % 4 == 0);
    for (size_t most = 1; most <= 10000; most *= 10)
        a_limited_tree_is_the_fullest_that_fits(&nodes, most, (uint32_t)seed % 5);
}

int main(void)
{
    setenv("CPROF_THREADS", "3", 1);
    /* The first is large enough for several threads, and for several rounds of callers. */
    for (uint64_t seed = 1; seed <= 20; seed++)
        check_profile(seed, seed == 1 ? 200000 : 300);
    return 0;
}
