/* One goroutine's state, and what each step does to it. Its time goes to a ledger as it passes. */
#pragma once

#include "input/trace/ledger.h"

/* A trace does not say how often the CPU was sampled. pprof.StartCPUProfile() has one rate. */
enum { NANOS_PER_CPU_SAMPLE = 10000000 };

/* What all shards read and none changes. */
struct replay_context {
    const struct tables *tables;
    const struct user_tasks *tasks;
    const struct steps *steps;
    uint32_t generation;         /* counted from 1 */
    string_id callback_function; /* what a call from C into Go starts in */
    /* Values of the label `state`. */
    string_id running, runnable, syscall, waiting, coroutine, assisting;
};

/* A task that a goroutine began. */
struct open_task {
    uint32_t id, lineage;
    int64_t end;
};

/* All zeros, but for `id`, is one that has not begun. */
struct goroutine {
    uint64_t id;
    int64_t since;       /* its time before this has been booked */
    int64_t task_end;    /* of the last of `tasks`, or NEVER */
    uint32_t account;    /* that its time goes to now */
    uint32_t scope;      /* `regions`, and the last of `tasks` */
    uint32_t generation; /* the last one that gave its status */
    uint16_t turn;
    uint8_t status; /* an enum go_status */
    bool has_run, is_assisting, lacks_name;
    uint32_t assist_stack;
    uint32_t root, regions; /* scopes: the goroutine alone, and with the regions that it is in */
    uint32_t depth;         /* of those regions */
    uint32_t older_regions_left; /* how many more may turn out to have begun before the trace */
    uint32_t first_waiter;       /* the last thread to wait for its next turn, plus one */
    VEC(struct open_task) tasks;
};

/* Where a thread stands in its steps for one shard. */
struct position {
    const struct step *next, *end; /* in `chunk` */
    const struct chunk *chunk;
    uint32_t goroutine;   /* the index of the one that is on the thread */
    uint32_t next_waiter; /* for the same goroutine, plus one */
};

enum step_result {
    STEP_TAKEN,
    STEP_TOO_EARLY, /* another thread has a step that comes first, whatever their clocks say */
    STEP_IMPOSSIBLE,
};

/*
 * Takes a thread's next step, which is the goroutine's. If the goroutine is then on the thread, it
 * goes on with its own steps up to the time `limit`.
 */
enum step_result goroutine_take_steps(struct goroutine *g, struct position *at, int64_t limit,
                                      const struct replay_context *context, struct ledger *ledger);

/* Books what it has been doing until the trace ended. */
void goroutine_finish(struct goroutine *g, int64_t end, struct ledger *ledger);
