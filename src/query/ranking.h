/* Which rows a table of costs has, and their order. -top, the graphs and the page all rank so. */
#pragma once

#include "query/call_tree.h"

enum measure { MEASURE_FLAT, MEASURE_CUM, MEASURES };

static inline struct weight cost_of(const struct cost *cost, enum measure measure)
{
    return measure == MEASURE_CUM ? cost->cum : cost->flat;
}

/* A row is a node or, if there are `branches`, a branch of a call tree. */
struct ranking {
    struct nodes *nodes;
    const struct branch *branches;
    const struct cost *costs; /* by row */
    size_t count;
};

struct scored_row {
    uint64_t score;
    uint32_t row;
};

typedef VEC(struct scored_row) score_vec;

/* Whether there is any cost, and one that did not shrink if `drop_negative` is set. */
static inline bool cost_deserves_row(const struct cost *cost, bool drop_negative)
{
    const int64_t size = cost->flat.sum ? cost->flat.sum : cost->cum.sum;
    return size && !(drop_negative && size < 0);
}

/* Appends the rows whose cost deserves one. */
void ranking_candidates(const struct ranking *ranking, bool drop_negative, index_vec *rows);

/*
 * Orders `rows` by the magnitude of a cost, the largest first and equal ones by label, and keeps
 * the first `limit`, or all if that is 0.
 */
void ranking_sort(const struct ranking *ranking, enum measure measure, size_t limit,
                  index_vec *rows);
/* The same by any scores, which it reorders. The result replaces the contents of `rows`. */
void ranking_sort_scores(const struct ranking *ranking, score_vec *scores, size_t limit,
                         index_vec *rows);
