/*
 * The thread pool, and loops over all cores. Threads start when first needed and then wait for
 * more work. Callers combine their workers' results so that order does not matter.
 */
#pragma once

#include "util/base.h"

enum { MAX_WORKERS = 64 };

/* $CPROF_THREADS, or the cores that this process may use; 1 inside a parallel loop. */
unsigned parallel_width(void);

/* How many workers `work` units deserve, if one should have at least `least_each`. */
unsigned parallel_workers_for(size_t work, size_t least_each);

typedef void parallel_body(void *context, unsigned worker, size_t begin, size_t end);

/*
 * Calls `body` on ranges of at most `batch` items that cover [0, count), handing them out in
 * order to at most `workers` threads, the caller's among them. Returns when all are done.
 */
void parallel_for(size_t count, size_t batch, unsigned workers, parallel_body *body, void *context);

/*
 * The same for a few jobs of very different sizes, one at a time. Each may run loops of its own on
 * all cores, so that a large job is not left to one.
 */
void parallel_jobs(size_t count, unsigned workers, parallel_body *body, void *context);

/* One of the pool's threads. It takes no asynchronous signals. */
struct helper;

/* Calls `run(argument)` on a thread of the pool. NULL if the system has no thread to give. */
MUST_CHECK struct helper *helper_start(void (*run)(void *argument), void *argument);
/* Waits for that call to return, and gives the thread back. */
void helper_finish(struct helper *helper);

/* Ends the pool's threads, which must all be idle. A process does this before it forks. */
void parallel_stop(void);
