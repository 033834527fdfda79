/* Sums of growth by a row and some key, such as its caller. All zeros is empty. */
#pragma once

#include "util/table.h"
#include "util/vec.h"

struct ledger {
    struct key_set keys; /* a row, and that key */
    VEC(double) growths;
};

static inline void ledger_add(struct ledger *ledger, uint32_t row, uint32_t key, double growth)
{
    const uint32_t at = key_set_add(&ledger->keys, key_of_pair(row, key));
    if (at >= ledger->growths.len)
        vec_push(&ledger->growths, 0);
    ledger->growths.items[at] += growth;
}

static inline void ledger_deinit(struct ledger *ledger)
{
    key_set_deinit(&ledger->keys);
    vec_deinit(&ledger->growths);
}

static inline uint32_t ledger_row(const struct ledger *ledger, size_t at)
{
    return (uint32_t)(ledger->keys.keys.items[at] >> 32);
}

static inline uint32_t ledger_key(const struct ledger *ledger, size_t at)
{
    return (uint32_t)ledger->keys.keys.items[at];
}
