/* Finds the callers in the registers and the copy of the stack that a sample holds. */
#pragma once

#include <pthread.h>

#include "input/perf/processes.h"
#include "profile/unwind.h"
#include "util/os/parallel.h"

struct stack_dump {
    const struct address_space *space;
    enum machine machine;
    uint64_t register_mask;
    struct str registers, stack;
    bool is_64_bit;
    bool is_full; /* the stack went on beyond the copy */
};

struct unwound {
    unsigned worker;
    struct span addresses; /* the leaf first; each caller's lies within its call */
    enum { STACK_WHOLE, STACK_CUT, STACK_LOST } end;
    uint32_t lost_in; /* the object that is to blame, or NO_INDEX */
};

struct unwinder {
    const struct unwind_source *source; /* may be NULL */
    const struct processes *processes;
    struct unwind_worker *workers[MAX_WORKERS];

    pthread_mutex_t lock; /* guards what follows */
    VEC(struct unwind_object) objects;
    struct key_set places; /* an object, and an offset in it */
    VEC(struct unwind_rule *) rules;

    uint64_t stacks, cut, lost;
    size_t dump_size;
};

void unwinder_init(struct unwinder *unwinder, const struct unwind_source *source,
                   const struct processes *processes);
void unwinder_deinit(struct unwinder *unwinder);

/* Unwinds on all cores. The results are valid until the next call. */
void unwinder_run(struct unwinder *unwinder, const struct stack_dump *dumps, size_t count,
                  struct unwound *results);
const uint64_t *unwound_addresses(const struct unwinder *unwinder, const struct unwound *result);

/*
 * On arm64 a function that calls nothing keeps its return address in a register, so frame pointers
 * skip its caller. Gives that address if the registers have it, and otherwise 0.
 */
uint64_t unwinder_linked_caller(struct unwinder *unwinder, const struct stack_dump *dump,
                                uint64_t leaf);

/* Says what share of the stacks did not reach their root, and why. */
void unwinder_report(const struct unwinder *unwinder);
