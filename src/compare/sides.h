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
typedef void run_pass(void *context, const struct matched_run *run, int side, amount scale);

/* Calls `pass` for one run at a time, the old side's first. */
MUST_CHECK bool sides_revisit(struct comparison *comparison, run_pass *pass, void *context,
                              struct error *err);
