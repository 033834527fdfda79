/*
 * Turns a generation's events into steps: only what changes a goroutine's state, with its time.
 *
 * Go's own reader merges all threads' events into one order, which one core must do. Here each
 * thread is decoded by itself, and its steps are dealt out to shards by their goroutine. A
 * goroutine's history depends on no other's, so the shards are then replayed side by side.
 */
#pragma once

#include "input/trace/tables.h"

/* It is fixed, so that the profile does not depend on the number of cores. */
enum { SHARDS = 16 };

enum step_kind {
    /* These happen to the goroutine that is on the thread. */
    STEP_BLOCK, /* stack, text */
    STEP_YIELD, /* stack */
    STEP_SWITCH_AWAY,
    STEP_EXIT,
    STEP_SYSCALL, /* stack */
    STEP_SYSCALL_END,
    STEP_SYSCALL_END_BLOCKED,
    STEP_ASSIST, /* stack */
    STEP_ASSIST_END,
    STEP_TASK,   /* task */
    STEP_REGION, /* task, text */
    STEP_REGION_END,
    /* These name their goroutine. */
    STEP_START,
    STEP_UNBLOCK,
    STEP_SWITCH_TO,
    STEP_ASSISTING,
    /* These do too, and a further step follows with their stack. */
    STEP_CREATE, /* the turn is its first status */
    STEP_STATUS, /* the turn is its status */
    STEP_OWN_STATUS,
    STEP_CPU_SAMPLE,
};

struct step {
    uint64_t time_and_kind; /* nanoseconds since the trace began, and 8 bits */
    union {
        /* 48 bits of its id, and the low 16 of a count that orders the steps that wake it. */
        uint64_t goroutine_and_turn;
        struct {
            union {
                uint32_t stack, task;
            };
            uint32_t text;
        };
    };
};

static inline int64_t step_time(const struct step *step)
{
    return (int64_t)(step->time_and_kind >> 8);
}

static inline enum step_kind step_kind(const struct step *step)
{
    return step->time_and_kind & 0xff;
}

static inline uint64_t step_goroutine(const struct step *step)
{
    return step->goroutine_and_turn >> 16;
}

static inline uint16_t step_turn(const struct step *step)
{
    return (uint16_t)step->goroutine_and_turn;
}

typedef VEC(struct step) step_vec;

/* The beginning or the end of one of the user's tasks, which any goroutine may refer to. */
struct task_event {
    int64_t time;
    uint32_t id, parent, name; /* the low halves of the ids, which count up */
    bool ends;
};

struct thread {
    step_vec steps[SHARDS];
    VEC(struct task_event) task_events;
    int64_t last_time;
    const char *fault;
    uint64_t fault_offset;
};

/* A thread's batches, as a run of the generation's. */
struct thread_input {
    struct span batches;
    uint64_t size;
};

struct steps {
    /* The first `count` are this generation's; the rest keep their memory for a later one. */
    VEC(struct thread) threads;
    size_t count;
    VEC(struct thread_input) inputs;
    int64_t origin; /* the clock's nanoseconds when the trace began */
    /* The generation begins where the one before ended, even if some of its events are earlier. */
    int64_t begin, end;
    bool has_cpu_samples;
};

/* Replaces the steps with those of the next generation, whose batches it reorders. */
MUST_CHECK bool steps_decode(struct steps *steps, struct generation *generation,
                             struct tables *tables, unsigned workers, struct error *err);
void steps_deinit(struct steps *steps);
