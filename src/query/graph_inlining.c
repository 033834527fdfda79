/* The marks "(inline)" and "(partial-inline)", most of which need no pass over the samples. */
#include "query/graph.h"

/* What the locations alone say of the calls to a node. */
struct callers {
    uint32_t count;   /* of the distinct ones that share a location with it */
    bool is_inlined;  /* somewhere */
    bool has_unknown; /* somewhere it is called, or all that it is inlined into is left out */
};

static void count_callers(const struct stack_map *map, const uint8_t *roles,
                          struct callers *callers)
{
    CLEANUP(key_set_deinit) struct key_set pairs = {0};
    vec_for_each (location, &map->locations) {
        const uint32_t *entries = stack_map_entries(map, location);
        uint32_t caller = NO_INDEX;
        for (size_t i = location->count; i-- > 0;) {
            const uint32_t node = entry_id(entries[i]);
            if (roles[node] == ROLE_SKIP)
                continue;
            const size_t known = pairs.keys.len;
            callers[node].is_inlined |= i + 1 < location->count;
            callers[node].has_unknown |= caller == NO_INDEX;
            callers[node].count +=
                caller != NO_INDEX && key_set_add(&pairs, key_of_pair(caller, node)) == known;
            caller = node;
        }
    }
}

/*
 * A node that is inlined everywhere earns its mark if any call to it reaches the cutoff. Each of
 * its samples passes through one of its callers, so one does if its cum is that much for each.
 */
static void settle_by_locations(const struct graph *graph, uint8_t *roles, uint8_t *reached)
{
    const struct view *view = graph->nodes->view;
    AUTO_FREE struct callers *callers = mem_zeroed(graph->vertex_count, sizeof *callers);
    count_callers(&graph->nodes->map, roles, callers);
    vec_for_each (node, &graph->shown) {
        const struct callers *of_node = &callers[*node];
        if (of_node->count && !of_node->has_unknown && !view->has_negatives &&
            magnitude(graph->costs[*node].cum.sum) / of_node->count >= graph->edge_cutoff)
            reached[*node] = REACHED_INLINED;
        else if (of_node->is_inlined)
            roles[*node] = ROLE_WANTED;
    }
}

uint8_t *graph_find_inlining(const struct graph *graph)
{
    uint8_t *reached = mem_zeroed(graph->vertex_count, 1);
    AUTO_FREE uint8_t *roles = mem_alloc(graph->vertex_count, 1);
    memset(roles, graph->bridged ? ROLE_SKIP : ROLE_KEEP, graph->vertex_count);
    vec_for_each (node, &graph->shown)
        roles[*node] = ROLE_KEEP;
    settle_by_locations(graph, roles, reached);
    AUTO_VEC edge_vec edges = {0};
    edges_find(graph->nodes, (struct edge_search){roles}, &edges);
    vec_for_each (edge, &edges)
        if (magnitude(edge->weight.sum) >= graph->edge_cutoff)
            reached[edge->callee] |= edge->inlined ? REACHED_INLINED : REACHED_BY_A_CALL;
    return reached;
}
