#pragma once

#include "query/edges.h"

/* Replaces `edges` with the calls into and out of one node, as -peek has them and in its order. */
void edges_around(struct nodes *nodes, uint32_t node, edge_vec *edges);
