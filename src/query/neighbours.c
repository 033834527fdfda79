#include "query/neighbours.h"

static int compare_edges(const void *left, const void *right, void *nodes)
{
    const struct edge *a = left, *b = right;
    int order = COMPARE(magnitude(b->weight.sum), magnitude(a->weight.sum));
    order = order ? order : nodes_compare(nodes, a->caller, b->caller);
    return order ? order : nodes_compare(nodes, a->callee, b->callee);
}

void edges_around(struct nodes *nodes, uint32_t node, edge_vec *edges)
{
    AUTO_FREE uint8_t *roles = mem_alloc(nodes->list.len, 1);
    memset(roles, ROLE_KEEP, nodes->list.len);
    roles[node] = ROLE_WANTED;
    edges_find(nodes, (struct edge_search){roles, .also_outgoing = true}, edges);
    vec_sort(edges, compare_edges, nodes);
}
