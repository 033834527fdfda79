/*
 * What the functions that did not change say about the runs. If all of them cost half as much in
 * one run, then it did half the work; if all cost a third more, the machine was that much slower.
 * They are the functions of the whole profile, whatever the filters and the granularity.
 */
#pragma once

#include "compare/supply.h"
#include "query/query.h"

/* One benchmark's work, or the whole program's where there are no benchmarks. */
struct workload {
    double *work[SIDES]; /* by run; the mean of the old side's is 1 */
    double uncertainty;  /* the variance of one run's work, relative to its square */
    bool is_skipped;     /* it ran on one side only */
};

/* All zeros has no estimate. */
struct work {
    struct pool benchmarks;
    VEC(struct workload) loads; /* by the id of the benchmark's name; 0 is for all else */
    size_t runs[SIDES];
    double ratio; /* of the new side's work to the old one's, over all benchmarks */
};

/* For runs that did different amounts of work. Call work_deinit() even if this fails. */
MUST_CHECK bool work_estimate(struct work *work, struct run_supply supply,
                              const struct query *query, struct error *err);
void work_deinit(struct work *work);

/* The factor by which everything slowed alike, or else 1; it takes two functions to be alike. The
 * new side did `work` times the work. */
MUST_CHECK bool slowdown_estimate(double *slowdown, struct run_supply supply,
                                  const struct query *query, double work, struct error *err);
