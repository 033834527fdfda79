/* Adds up one shard's time by stack and labels, and in the end makes samples of the sums. */
#pragma once

#include "input/trace/tasks.h"

/*
 * Whose time it is. A scope without a parent is a goroutine. Each other scope adds a region, a task
 * or both to its parent.
 */
struct scope {
    uint32_t parent; /* or NO_INDEX */
    string_id name;  /* of the function that the goroutine started in, or of the region; or 0 */
    uint32_t lineage;
};

/* What the time is spent on. */
struct activity {
    uint32_t stack; /* a lasting one, or 0 */
    string_id state;
    enum trace_column column;
};

struct account {
    struct activity activity;
    uint32_t scope;
    int64_t nanos;
    /* The accounts that follow this one, or NO_INDEX. They save two look-ups in three. */
    uint32_t runnable, running;
    uint32_t last_entry; /* or NO_INDEX */
};

/* A part of an account's time, and when it was spent. */
struct entry {
    int64_t begin, end, nanos;
    uint32_t account;
};

/* All zeros, but for `keeps_times`, is an empty ledger. */
struct ledger {
    VEC(struct scope) scopes;
    struct table scope_table;
    VEC(struct account) accounts;
    struct table account_table;
    bool keeps_times, overflowed;
    VEC(struct entry) entries;
};

void ledger_deinit(struct ledger *ledger);

/* The index of a scope, which is shared with equal ones. */
uint32_t ledger_scope(struct ledger *ledger, uint32_t parent, string_id name, uint32_t lineage);

/*
 * A scope for one goroutine alone, which may be changed later. A trace says nothing of the past,
 * so the name and the regions of a goroutine that is older show only after it has spent some time.
 */
uint32_t ledger_private_scope(struct ledger *ledger, string_id function);

/* The index of an account, which is opened if it is new. */
uint32_t ledger_account(struct ledger *ledger, struct activity activity, uint32_t scope);

void ledger_note_entry(struct ledger *ledger, struct entry entry);

static inline void ledger_add(struct ledger *ledger, struct entry entry)
{
    int64_t *sum = &ledger->accounts.items[entry.account].nanos;
    if (unlikely(__builtin_add_overflow(*sum, entry.nanos, sum)))
        ledger->overflowed = true;
    if (unlikely(ledger->keeps_times) && entry.nanos)
        ledger_note_entry(ledger, entry);
}

/* Adds the samples to the builder of `tables`, which has its columns. */
void ledger_make_samples(const struct ledger *ledger, const struct tables *tables,
                         const struct user_tasks *tasks);
