/* What -callgrind's call graph and its call tree have in common. */
#pragma once

#include "query/ranking.h"
#include "report/callgrind/names.h"
#include "report/writers.h"

struct callgrind {
    struct report *report;
    enum measure measure; /* that orders the vertices */
    struct nodes nodes;
    index_vec by_label;    /* the nodes */
    uint32_t *label_ranks; /* by node; equal labels have one rank */

    /* The graph or the tree fills these in, the last two through callgrind_count(). */
    index_vec vertex_nodes;
    index_vec shown;
    struct weight total;
    uint64_t smallest;

    struct function_names names;
    struct numbering objects, files;
    double sample_size;          /* what one sample adds to a stored value, or 0 if unknown */
    const struct node *previous; /* of the last line of costs, from which positions count */
    uint32_t previous_vertex;
};

static inline bool callgrind_shows(const struct callgrind *c, const struct cost *cost)
{
    return cost_deserves_row(cost, c->report->options->drop_negative);
}

/* The highest first. Equal ones keep their order. */
void callgrind_sort_scores(score_vec *scores);

/* Takes note of the cost of a vertex that is shown. */
void callgrind_count(struct callgrind *c, const struct cost *cost);
/* Call it once `names` has been joined. */
void callgrind_write_header(struct callgrind *c);
/* It reorders the calls. */
void callgrind_write_vertex(struct callgrind *c, uint32_t vertex, struct weight flat,
                            struct edge *calls, size_t count);

/* For callgrind.c: all of the report under -call_tree. */
void callgrind_write_tree(struct callgrind *c);
