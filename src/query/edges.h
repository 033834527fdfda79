/* The calls between a chosen set of nodes. */
#pragma once

#include "query/nodes.h"

struct edge {
    uint32_t caller, callee;
    struct weight weight; /* each sample counted once */
    bool inlined;         /* in every sample */
    bool indirect;        /* in some sample, it passes through nodes that were left out */
};

typedef VEC(struct edge) edge_vec;

/* What to do with a node. */
enum edge_role {
    ROLE_SKIP,   /* its callers connect to its callees */
    ROLE_KEEP,   /* it may be at the far end of a wanted node's edges */
    ROLE_WANTED, /* find the edges into it */
};

struct edge_search {
    const uint8_t *roles; /* an edge_role for each node */
    bool also_outgoing;   /* also find the edges out of wanted nodes */
    bool mark_indirect;   /* only if no node has ROLE_KEEP */
};

/* Replaces the contents of `edges`. Their order is arbitrary. */
void edges_find(const struct nodes *nodes, struct edge_search search, edge_vec *edges);
