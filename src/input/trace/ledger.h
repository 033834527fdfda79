/* Adds up one shard's time by stack and labels, and in the end makes samples of the sums. */
#pragma once

#include "input/trace/tasks.h"

/*
 * Whose time it is. A scope without a parent is a goroutine. Each other scope adds a region, a task
 * or both to its parent.
 */
struct scope {
    uint32_t parent; /* or NO_INDEX */
    union {
        uint32_t function; /* that the goroutine started in, or NO_INDEX */
        string_id region;
    };
    uint32_t lineage;
};

/* What the time was spent on. */
struct activity {
    uint32_t stack; /* a lasting one, or 0 */
    string_id state;
    enum trace_column column;
};

struct account {
    struct activity activity;
    uint32_t scope;
    int64_t nanos;
    size_t last_entry; /* plus one */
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

/* The index of the scope, which is shared with equal ones. */
static inline uint32_t ledger_scope(struct ledger *ledger, struct scope scope)
{
    return table_intern(&ledger->scope_table, &ledger->scopes, &scope);
}

/*
 * A scope for one goroutine alone, which may be changed later. A trace says nothing of the past,
 * so the name and the regions of a goroutine that is older show only after it has spent some time.
 */
uint32_t ledger_private_scope(struct ledger *ledger, uint32_t function);

uint32_t ledger_open_account(struct ledger *ledger, uint32_t hash, struct activity activity,
                             uint32_t scope);
void ledger_note_entry(struct ledger *ledger, struct entry entry);

/* Books `nanos`, spent between two times. */
static ALWAYS_INLINE void ledger_add(struct ledger *ledger, struct activity activity,
                                     uint32_t scope, int64_t begin, int64_t end, int64_t nanos)
{
    const uint32_t hash = (uint32_t)hash_mix(key_of_pair(activity.stack, activity.state),
                                             key_of_pair(activity.column, scope));
    const struct account *const known = ledger->accounts.items;
    uint32_t at = table_find(&ledger->account_table, hash, i,
                             known[i].scope == scope && known[i].activity.stack == activity.stack &&
                                 known[i].activity.state == activity.state &&
                                 known[i].activity.column == activity.column);
    if (unlikely(at == NO_INDEX))
        at = ledger_open_account(ledger, hash, activity, scope);
    int64_t *sum = &ledger->accounts.items[at].nanos;
    if (unlikely(__builtin_add_overflow(*sum, nanos, sum)))
        ledger->overflowed = true;
    if (ledger->keeps_times)
        ledger_note_entry(ledger, (struct entry){begin, end, nanos, at});
}

/* Adds the samples to the builder of `tables`, which has its columns. */
void ledger_make_samples(const struct ledger *ledger, const struct tables *tables,
                         const struct user_tasks *tasks);
