/*
 * Every call in a view, one caller at a time. The hash table in edges.c suits the calls around a
 * few nodes; given millions it misses the cache at each one, and holds them all.
 */
#pragma once

#include "query/edges.h"

/* The edges are in no order, and the visitor may change them. */
typedef void callees_visitor(void *context, uint32_t caller, struct edge *edges, size_t count);

/*
 * Calls `visit` on this thread for each of `callers` in turn, or for each node if that is NULL.
 * Once the task is cancelled, edges may be left out.
 */
void callees_visit(const struct nodes *nodes, const index_vec *callers, callees_visitor *visit,
                   void *context);
