/*
 * -callgrind -call_tree, which needs the whole tree at once. That has about as many branches as the
 * stacks have frames, so a branch is kept as nothing but its node. Most branches only pass their
 * cost on to one child, which is the next vertex. Such a chain has one record, for its last vertex.
 */
#include "report/callgrind/callgrind.h"
#include "util/task.h"

struct chain {
    int64_t flat, cum;
    struct span children;
};

/* What -mean divides a chain's sums by. */
struct chain_counts {
    int64_t flat, cum;
};

/* It leads from a vertex to its chain, for two bits a vertex. */
struct chain_block {
    uint32_t ends;   /* a bit for each of its vertices that ends a chain */
    uint32_t before; /* how many chains end in earlier blocks */
};

enum { BLOCK_SIZE = 32 };

struct slim_tree {
    struct callgrind *callgrind;
    struct span roots;
    VEC(struct chain) chains;
    VEC(struct chain_counts) counts; /* empty without -mean */
    VEC(struct chain_block) blocks;
    index_vec unvisited; /* vertices, the next to be visited last */
};

static void slim_tree_deinit(struct slim_tree *t)
{
    vec_deinit(&t->chains);
    vec_deinit(&t->counts);
    vec_deinit(&t->blocks);
    vec_deinit(&t->unvisited);
}

static uint32_t bit_of(uint32_t vertex)
{
    return UINT32_C(1) << vertex % BLOCK_SIZE;
}

static bool ends_chain(const struct slim_tree *t, uint32_t vertex)
{
    return t->blocks.items[vertex / BLOCK_SIZE].ends & bit_of(vertex);
}

static uint32_t chain_of(const struct slim_tree *t, uint32_t vertex)
{
    const struct chain_block block = t->blocks.items[vertex / BLOCK_SIZE];
    return block.before + (uint32_t)__builtin_popcount(block.ends & (bit_of(vertex) - 1));
}

static struct cost cost_at(const struct slim_tree *t, uint32_t vertex)
{
    const uint32_t chain = chain_of(t, vertex);
    struct cost cost = {{t->chains.items[chain].flat}, {t->chains.items[chain].cum}};
    if (t->counts.len) {
        cost.flat.count = t->counts.items[chain].flat;
        cost.cum.count = t->counts.items[chain].cum;
    }
    if (!ends_chain(t, vertex))
        cost.flat = (struct weight){0};
    return cost;
}

static struct span children_of(const struct slim_tree *t, uint32_t vertex)
{
    return ends_chain(t, vertex) ? t->chains.items[chain_of(t, vertex)].children
                                 : (struct span){vertex + 1, 1};
}

/* Adds a vertex that is yet to be visited, as the end of the last chain. */
static void add_vertex(struct slim_tree *t)
{
    index_vec *nodes = &t->callgrind->vertex_nodes;
    if (nodes->len >= NO_INDEX)
        out_of_memory();
    const uint32_t vertex = (uint32_t)nodes->len;
    vec_push(nodes, 0);
    if (vertex % BLOCK_SIZE == 0)
        vec_push(&t->blocks, (struct chain_block){.before = (uint32_t)t->chains.len - 1});
    vec_last(&t->blocks).ends |= bit_of(vertex);
    vec_push(&t->unvisited, vertex);
}

static struct span add_family(struct slim_tree *t, uint32_t count)
{
    const struct span family = {(uint32_t)t->callgrind->vertex_nodes.len, count};
    for (uint32_t i = 0; i < count; i++) {
        vec_push(&t->chains, (struct chain){0});
        if (t->callgrind->report->options->query.mean)
            vec_push(&t->counts, (struct chain_counts){0});
        add_vertex(t);
    }
    return family;
}

/* The vertices get the numbers that call_tree_init() would give them, which break ties. */
static void add_branch(void *context, struct visit visit)
{
    struct slim_tree *t = context;
    struct callgrind *c = t->callgrind;
    const struct branch *branch = visit.branch;
    const struct cost *cost = &branch->cost;
    const uint32_t vertex = t->unvisited.items[--t->unvisited.len];
    c->vertex_nodes.items[vertex] = branch->node;
    if (callgrind_shows(c, cost))
        callgrind_count(c, cost);
    if (branch->children.count == 1 && vertex + 1 == c->vertex_nodes.len && !cost->flat.sum &&
        !cost->flat.count) {
        vec_last(&t->blocks).ends &= ~bit_of(vertex);
        add_vertex(t);
        return;
    }
    const uint32_t chain = chain_of(t, vertex);
    const struct span children = add_family(t, branch->children.count);
    t->chains.items[chain] = (struct chain){cost->flat.sum, cost->cum.sum, children};
    if (t->counts.len)
        t->counts.items[chain] = (struct chain_counts){cost->flat.count, cost->cum.count};
}

static uint32_t count_roots(struct nodes *nodes)
{
    AUTO_CALL_TREE struct call_tree top;
    call_tree_init(&top, nodes, (struct tree_params){.max_depth = 1});
    return top.all.children.count;
}

static bool is_shown(const struct slim_tree *t, uint32_t vertex)
{
    const struct cost cost = cost_at(t, vertex);
    return callgrind_shows(t->callgrind, &cost);
}

/* The vertices that are shown, in the order of their labels. It is a counting sort. */
static void sort_by_label(const struct slim_tree *t, index_vec *sorted)
{
    const struct callgrind *c = t->callgrind;
    const uint32_t *nodes = c->vertex_nodes.items;
    AUTO_FREE uint32_t *starts = mem_zeroed(c->nodes.list.len + 1, sizeof *starts);
    for (uint32_t vertex = 0; vertex < c->vertex_nodes.len; vertex++)
        starts[c->label_ranks[nodes[vertex]] + 1] += is_shown(t, vertex);
    for (size_t rank = 0; rank < c->nodes.list.len; rank++)
        starts[rank + 1] += starts[rank];
    uint32_t *const places = vec_extend(sorted, starts[c->nodes.list.len]);
    for (uint32_t vertex = 0; vertex < c->vertex_nodes.len; vertex++)
        if (is_shown(t, vertex))
            places[starts[c->label_ranks[nodes[vertex]]]++] = vertex;
}

static uint64_t score_of(const struct slim_tree *t, uint32_t vertex)
{
    const enum measure measure = t->callgrind->measure;
    if (measure == MEASURE_FLAT && !ends_chain(t, vertex))
        return 0;
    const struct cost cost = cost_at(t, vertex);
    return magnitude(cost_of(&cost, measure).sum);
}

/* Another counting sort, over the distinct scores, which are no more than the chains. */
static void sort_by_score(const struct slim_tree *t, const index_vec *vertices, index_vec *sorted)
{
    CLEANUP(key_set_deinit) struct key_set scores = {0};
    AUTO_VEC index_vec starts = {0};
    AUTO_VEC score_vec order = {0};
    vec_reserve(&starts, 1);
    for (uint32_t vertex = 0; vertex < t->callgrind->vertex_nodes.len; vertex++) {
        const uint64_t score = score_of(t, vertex);
        const uint32_t index = key_set_add(&scores, score);
        if (index >= starts.len) {
            vec_push(&starts, 0);
            vec_push(&order, (struct scored_row){score, index});
        }
        starts.items[index] += is_shown(t, vertex);
    }
    callgrind_sort_scores(&order);
    uint32_t next = 0;
    vec_for_each (each, &order) {
        const uint32_t count = starts.items[each->row];
        starts.items[each->row] = next;
        next += count;
    }
    uint32_t *const places = vec_extend(sorted, next);
    vec_for_each (vertex, vertices)
        places[starts.items[key_set_find(&scores, score_of(t, *vertex))]++] = *vertex;
}

static void sort_vertices(const struct slim_tree *t)
{
    AUTO_VEC index_vec by_label = {0};
    sort_by_label(t, &by_label);
    sort_by_score(t, &by_label, &t->callgrind->shown);
}

static void add_calls(const struct slim_tree *t, uint32_t caller, uint32_t parent, edge_vec *calls)
{
    const struct span children = children_of(t, parent);
    for (uint32_t child = children.first; child < children.first + children.count; child++)
        vec_push(calls, (struct edge){caller, child, cost_at(t, child).cum});
}

/* In the order of cum, calls pass over the vertices that are not shown, as in -tree. */
static void find_calls(const struct slim_tree *t, uint32_t caller, edge_vec *calls)
{
    calls->len = 0;
    add_calls(t, caller, caller, calls);
    for (size_t i = 0; t->callgrind->measure == MEASURE_CUM && i < calls->len;) {
        const uint32_t callee = calls->items[i].callee;
        if (is_shown(t, callee)) {
            i++;
            continue;
        }
        calls->items[i] = calls->items[--calls->len];
        add_calls(t, caller, callee, calls);
    }
}

/* The order leaps about the tree, so each vertex is fetched well before its turn. */
static void write_vertices(const struct slim_tree *t)
{
    enum { NEAR = 8, FAR = 16, VERTICES_PER_CHECK = 4096 };
    struct callgrind *c = t->callgrind;
    const uint32_t *const shown = c->shown.items;
    AUTO_VEC edge_vec calls = {0};
    for (size_t i = 0; i < c->shown.len && (i % VERTICES_PER_CHECK || !task_cancelled()); i++) {
        if (i + FAR < c->shown.len) {
            prefetch(&t->blocks.items[shown[i + FAR] / BLOCK_SIZE]);
            prefetch(&c->vertex_nodes.items[shown[i + FAR]]);
            prefetch(&c->names.tags[shown[i + FAR]]);
            prefetch(&t->chains.items[chain_of(t, shown[i + NEAR])]);
        }
        find_calls(t, shown[i], &calls);
        callgrind_write_vertex(c, shown[i], cost_at(t, shown[i]).flat, calls.items, calls.len);
    }
}

void callgrind_write_tree(struct callgrind *c)
{
    CLEANUP(slim_tree_deinit) struct slim_tree t = {c};
    vec_reserve(&t.blocks, 1);
    t.roots = add_family(&t, count_roots(&c->nodes));
    if (!task_cancelled())
        call_tree_visit(&c->nodes, false, VISIT_NARROWEST_FIRST, add_branch, &t);
    sort_vertices(&t);
    function_names_init(&c->names, &c->nodes, &c->vertex_nodes, &c->shown);
    function_names_join(&c->names, t.roots);
    vec_for_each (chain, &t.chains)
        function_names_join(&c->names, chain->children);
    callgrind_write_header(c);
    write_vertices(&t);
}
