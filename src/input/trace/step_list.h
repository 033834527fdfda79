/*
 * Steps, and lists of them. A generation has millions, and most of the time that they take would
 * go to page faults if lists grew by copying. So a list is a chain of chunks, which are cut from
 * slabs that each generation uses again.
 */
#pragma once

#include "util/vec.h"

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

static inline ptrdiff_t step_size(enum step_kind kind)
{
    return kind >= STEP_CREATE ? 2 : 1;
}

static inline uint64_t step_goroutine(const struct step *step)
{
    return step->goroutine_and_turn >> 16;
}

static inline uint16_t step_turn(const struct step *step)
{
    return (uint16_t)step->goroutine_and_turn;
}

struct chunk {
    const struct chunk *next;
    const struct step *end; /* a chunk is never empty */
    struct step steps[];
};

/* All zeros is empty. Each is used by one core. */
struct slabs {
    VEC(char *) all;
    size_t used, room; /* how many are in use, and the free bytes of the last of those */
};

/* Frees every chunk, and keeps the memory. */
static inline void slabs_clear(struct slabs *slabs)
{
    slabs->used = slabs->room = 0;
}

void slabs_deinit(struct slabs *slabs);

/* A list that is being written. All zeros is an empty one. */
struct step_list {
    struct step *next, *limit;
    struct chunk *first, *last;
};

void step_list_grow(struct step_list *list, struct slabs *slabs);

/* Adds one step or two, side by side, and returns the first for the caller to fill in. */
static ALWAYS_INLINE struct step *step_list_extend(struct step_list *list, ptrdiff_t count,
                                                   struct slabs *slabs)
{
    if (unlikely(list->limit - list->next < count))
        step_list_grow(list, slabs);
    list->next += count;
    return list->next - count;
}

/* The first chunk, or NULL. */
const struct chunk *step_list_finish(struct step_list *list);
