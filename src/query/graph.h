/*
 * The call graph, trimmed to what a report shows. A vertex is a node or, with `call_tree`, a branch
 * of the tree. Only the edges that the report asks for are computed.
 */
#pragma once

#include "query/call_tree.h"
#include "query/edges.h"
#include "util/pattern.h"

enum graph_order {
    ORDER_FLAT,
    ORDER_CUM,
    /* For a picture: favours the vertices at which weight spreads out. Also finds the tags. */
    ORDER_INTEREST,
};

struct graph_params {
    enum graph_order order;
    double node_fraction, edge_fraction;
    size_t node_count; /* 0 for no limit */
    bool call_tree, drop_negative;
    bool without_edges;
    struct pattern *around; /* if set, find just the edges of the vertices whose label it matches */
};

/* The samples through a vertex that have one set of text labels or, within those, one size. */
struct tag {
    uint32_t vertex;
    string_id labels; /* "key:value" for each, in order, separated by line breaks; may be empty */
    string_id size;   /* the "bytes" label as it is shown, or empty in the tag for all sizes */
    const struct label *size_label; /* the first that is shown as `size` */
    struct cost cost;
};

struct graph {
    struct nodes *nodes;
    struct call_tree tree;
    size_t vertex_count;
    struct cost *costs; /* by vertex */
    index_vec shown;    /* vertices, in the order asked for */
    index_vec matches; /* those that `around` matches, which are then put in order in their place */
    size_t dropped_nodes, dropped_edges;
    size_t eligible; /* how many vertices there were before node_count was applied */

    /*
     * Until a vertex is cut for its size, edges also reach the vertices that are not shown because
     * they are zero or negative. After that, edges pass over all that is not shown.
     */
    bool bridged;
    uint64_t edge_cutoff; /* lighter edges are dropped */
    edge_vec edges;       /* the heaviest first */
    /* Indices in `edges`, grouped by callee and by caller; vertex v has starts[v] to starts[v + 1].
     */
    uint32_t *incoming, *incoming_starts, *outgoing, *outgoing_starts;
    VEC(struct tag) tags; /* grouped by vertex */
    uint32_t *tag_starts;
};

#define AUTO_GRAPH CLEANUP(graph_deinit)

void graph_init(struct graph *graph, struct nodes *nodes, const struct graph_params *params);
/* Accepts all zeros. */
void graph_deinit(struct graph *graph);

static inline uint32_t graph_node(const struct graph *graph, uint32_t vertex)
{
    return graph->tree.leaves ? graph->tree.branches.items[vertex].node : vertex;
}

static inline struct str graph_label(const struct graph *graph, uint32_t vertex)
{
    return nodes_label(graph->nodes, graph_node(graph, vertex));
}

/* The values to show, which are means under -mean. */
static inline int64_t graph_flat(const struct graph *graph, uint32_t vertex)
{
    return weight_value(graph->nodes->view, graph->costs[vertex].flat);
}

static inline int64_t graph_cum(const struct graph *graph, uint32_t vertex)
{
    return weight_value(graph->nodes->view, graph->costs[vertex].cum);
}

#define GRAPH_FOR_EACH_EDGE(edge, graph, vertex, list)                                             \
    for (uint32_t at_ = (graph)->list##_starts[vertex];                                            \
         at_ < (graph)->list##_starts[(vertex) + 1]; at_++)                                        \
        for (const struct edge *edge = &(graph)->edges.items[(graph)->list[at_]]; edge; edge = NULL)
#define for_each_incoming(edge, graph, vertex) GRAPH_FOR_EACH_EDGE(edge, graph, vertex, incoming)
#define for_each_outgoing(edge, graph, vertex) GRAPH_FOR_EACH_EDGE(edge, graph, vertex, outgoing)

static inline bool graph_has_callers(const struct graph *graph, uint32_t vertex)
{
    return graph->incoming_starts[vertex] < graph->incoming_starts[vertex + 1];
}

static inline bool graph_has_callees(const struct graph *graph, uint32_t vertex)
{
    return graph->outgoing_starts[vertex] < graph->outgoing_starts[vertex + 1];
}

/* Which kinds of edge lead to a node. */
enum { REACHED_INLINED = 1, REACHED_BY_A_CALL = 2 };

/*
 * Those bits for each shown node of a graph that needs no edges of its own, in an array that the
 * caller frees. A node that is never inlined may have neither.
 */
uint8_t *graph_find_inlining(const struct graph *graph);

/* A picture hangs at most this many tags on a vertex. */
enum { MAX_TAG_BOXES = 4 };

/* For graph.c: finds the tags of the shown vertices, but for those whose costs are below `least`.
 */
void graph_find_tags(struct graph *graph, uint64_t least);
/* For graph.c: the score behind ORDER_INTEREST, and the removal of edges that clutter a picture. */
int64_t graph_interest(const struct graph *graph, uint32_t vertex);
void graph_mark_redundant_edges(const struct graph *graph, bool *redundant);
