/* Loops over all cores. Callers combine their workers' results so that order does not matter. */
#pragma once

#include <pthread.h>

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

/* Starts a thread that takes no asynchronous signals. False if the system has none to give. */
MUST_CHECK bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
