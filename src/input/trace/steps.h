/*
 * Turns a generation's events into steps: only what changes a goroutine's state, with its time.
 *
 * Go's own reader merges all threads' events into one order, which one core must do. Here each
 * thread is decoded by itself, and its steps are dealt out to shards by their goroutine. A
 * goroutine's history depends on no other's, so the shards are then replayed side by side.
 */
#pragma once

#include "input/trace/step_list.h"
#include "input/trace/tables.h"
#include "util/os/parallel.h"

/* It is fixed, so that the profile does not depend on the number of cores. */
enum { SHARDS = 16 };

/* The beginning or the end of one of the user's tasks, which any goroutine may refer to. */
struct task_event {
    int64_t time;
    uint32_t id, parent, name; /* the low halves of the ids, which count up */
    bool ends;
};

struct thread {
    struct span batches; /* of the generation's events */
    uint64_t size;       /* of those */
    const struct chunk *steps[SHARDS];
    VEC(struct task_event) task_events;
    int64_t last_time;
    const char *fault;
    uint64_t fault_offset;
};

/* All zeros is the state before the first generation. */
struct steps {
    VEC(struct thread) threads; /* the last stands for the CPU samples */
    struct slabs slabs[MAX_WORKERS];
    int64_t origin; /* the clock's nanoseconds when the trace began */
    /* The generation begins where the one before ended, even if some of its events are earlier. */
    int64_t begin, end;
    bool has_cpu_samples;
};

/* Replaces the steps with those of the next generation, whose batches it reorders. */
MUST_CHECK bool steps_decode(struct steps *steps, struct generation *generation,
                             struct tables *tables, unsigned workers, struct error *err);
/* May be called again. */
void steps_deinit(struct steps *steps);
