/*
 * A generation's strings and stacks, whose ids mean nothing in the next one, and their lasting
 * equivalents. Only those that a goroutine's time is charged to enter the profile: the stacks of
 * wake-ups and the text of trace.Log() do not.
 */
#pragma once

#include <stdatomic.h>

#include "input/trace/generation.h"
#include "profile/builder.h"

/* The sample types. All time counts in `wall`, and some also in one of the next four. */
enum trace_column { WALL, SYNC, NET, SYSCALL, SCHED, CPU, TRACE_COLUMNS };

struct trace_string {
    struct str text; /* NULL if the generation has no such id */
    atomic_bool used;
    string_id id;
    enum trace_column column; /* of a wait for this reason */
};

struct trace_stack {
    const uint8_t *record; /* NULL if the generation has no such id */
    atomic_bool used;
    uint32_t id;    /* in `lasting` */
    string_id root; /* the outermost function, or 0 if the stack does not show it */
    /* For a goroutine found waiting: the stack as its own event would have had it, and why. */
    uint32_t parked_id;
    string_id parked_reason;
};

struct tables {
    struct builder *builder;
    VEC(struct trace_string) strings; /* by the generation's ids, in which 0 is empty */
    VEC(struct trace_stack) stacks;
    struct pool lasting; /* arrays of locations, the leaf first; 0 is no stack */
    struct key_set addresses;
    index_vec locations; /* of each address */
    index_vec frames;    /* scratch */
    /* An id was used that no table has, as happens when their end is cut off. */
    atomic_bool lacks_entry;
};

void tables_init(struct tables *tables, struct builder *builder);
void tables_deinit(struct tables *tables);

/* Finds the entries of a new generation. */
MUST_CHECK bool tables_index(struct tables *tables, const struct generation *generation,
                             struct error *err);

/* Reads first, so that threads share the cache line once the flag is set. */
static inline bool tables_mark(atomic_bool *used)
{
    if (unlikely(!atomic_load_explicit(used, memory_order_relaxed)))
        atomic_store_explicit(used, true, memory_order_relaxed);
    return true;
}

/* These ask for an entry, on any thread. False if there is none. */
static inline bool tables_use_string(struct tables *t, uint64_t id)
{
    if (likely(id < t->strings.len && t->strings.items[id].text.ptr))
        return tables_mark(&t->strings.items[id].used);
    t->lacks_entry = true;
    return false;
}

static inline bool tables_use_stack(struct tables *t, uint64_t id)
{
    if (likely(id < t->stacks.len && t->stacks.items[id].record))
        return tables_mark(&t->stacks.items[id].used);
    t->lacks_entry = true;
    return false;
}

/* Fills in the entries that were asked for. They no longer need the generation's bytes then. */
MUST_CHECK bool tables_resolve(struct tables *tables, const struct generation *generation,
                               struct error *err);

/* Appends the locations of a lasting stack. */
void tables_append_stack(const struct tables *tables, uint32_t id, index_vec *locations);
