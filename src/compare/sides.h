/*
 * Reading the runs of a comparison. Each is reduced to its rows as it arrives. What needs the
 * stacks comes later, once it is known which rows matter: small and lone runs are kept for that,
 * and the others are read again.
 */
#pragma once

#include "compare/compare.h"

/* Fills the comparison's row set, and the runs of its sides. */
MUST_CHECK bool sides_read(struct comparison *comparison, struct error *err);
void sides_clear(struct comparison *comparison);

/* `scale` takes one of the run's stored values to its part in the side's mean. */
typedef void run_pass(void *context, const struct matched_run *run, int side, double scale);

/* Calls `pass` for one run at a time, the old side's first. */
MUST_CHECK bool sides_revisit(struct comparison *comparison, run_pass *pass, void *context,
                              struct error *err);

/*
 * A walk over the samples that add to the `measure` of wanted rows. For cum it may also stop at
 * others. Set the first three members and no more; it frees itself at its end.
 */
struct stack_walk {
    const struct matched_run *run;
    const bool *wanted; /* by row */
    enum measure measure;
    size_t next; /* the sample at hand, plus one */
    int64_t value;
    index_vec stack; /* as stack_expand() leaves it, and never empty */
};

bool stack_walk_next(struct stack_walk *walk);
