/*
 * Hashing, and a hash table of indices into an array that the caller keeps. The table stores no
 * keys: it yields the indices whose hash matches, and the caller compares. All zeros is empty.
 */
#pragma once

#include "util/vec.h"

/* Differs from run to run, so a file cannot be built to collide. No output may depend on it. */
extern uint64_t hash_seed;

static inline uint64_t hash_mix(uint64_t a, uint64_t b)
{
    const __uint128_t product = (__uint128_t)(a ^ hash_seed) * (b ^ 0x9e3779b97f4a7c15U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t hash_int(uint64_t value)
{
    return (uint32_t)hash_mix(hash_mix(value, 0), 0);
}

static inline uint32_t hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t state = size, a = 0, b = 0;
    if (size >= 8) {
        for (size_t at = 0; at + 16 < size; at += 16)
            state = hash_mix(load_le64(bytes + at), load_le64(bytes + at + 8) ^ state ^ hash_seed);
        a = load_le64(bytes + (size >= 16 ? size - 16 : 0));
        b = load_le64(bytes + size - 8);
    } else {
        for (size_t at = 0; at < size; at++)
            a = a << 8 | bytes[at];
    }
    return (uint32_t)hash_mix(hash_mix(a, b ^ state ^ hash_seed), size);
}

struct table_slot {
    uint32_t hash;
    uint32_t entry; /* the index plus one; 0 in a free slot */
};

struct table {
    VEC(struct table_slot) slots; /* a power of two of them, at most half in use */
    size_t count;
};

struct table_probe {
    const struct table *table;
    uint32_t hash;
    size_t at;
};

/* The next index stored under the probe's hash, or NO_INDEX. */
static inline uint32_t table_probe_next(struct table_probe *probe)
{
    const size_t size = probe->table->slots.len;
    while (size) {
        const struct table_slot slot = probe->table->slots.items[probe->at++ & (size - 1)];
        if (!slot.entry || slot.hash == probe->hash)
            return slot.entry - 1;
    }
    return NO_INDEX;
}

/* The stored `index` for which `matches` holds, or NO_INDEX. The macro declares `index`. */
#define table_find(table, hash, index, matches)                                                    \
    ({                                                                                             \
        struct table_probe probe_ = {(table), (hash), (hash)};                                     \
        uint32_t index;                                                                            \
        do                                                                                         \
            index = table_probe_next(&probe_);                                                     \
        while (index != NO_INDEX && !(matches));                                                   \
        index;                                                                                     \
    })

/* Starts to fetch the slot that a look-up of `hash` will read first. */
static inline void table_prefetch(const struct table *table, uint32_t hash)
{
    if (table->slots.len)
        prefetch(&table->slots.items[hash & (table->slots.len - 1)]);
}

/* Makes room for `count` entries in all. */
void table_reserve(struct table *table, size_t count);
/* Adds an index that is not there yet, and returns it. */
uint32_t table_add(struct table *table, uint32_t hash, size_t index);
void table_deinit(struct table *table);

/*
 * The index in vector `v` of the item whose bytes equal `*record`'s, appended if there is none.
 * The type must have no padding.
 */
#define table_intern(table, v, record)                                                             \
    ({                                                                                             \
        const __typeof__(*(v)->items) *const wanted_ = (record);                                   \
        const uint32_t hash_ = hash_bytes(wanted_, sizeof *wanted_);                               \
        uint32_t found_ =                                                                          \
            table_find(table, hash_, at_, !memcmp(&(v)->items[at_], wanted_, sizeof *wanted_));    \
        if (found_ == NO_INDEX) {                                                                  \
            found_ = table_add(table, hash_, (v)->len);                                            \
            vec_append(v, wanted_, 1);                                                             \
        }                                                                                          \
        found_;                                                                                    \
    })

/* Numbers 64-bit keys 0, 1, 2... in the order in which they are first seen. */
struct key_set {
    VEC(uint64_t) keys;
    struct table table;
};

/* The key's number, or NO_INDEX. */
static inline uint32_t key_set_find(const struct key_set *set, uint64_t key)
{
    const uint32_t hash = hash_int(key);
    return table_find(&set->table, hash, at, set->keys.items[at] == key);
}

/* The key's number, which is the count of keys before the call if it is new. */
static inline uint32_t key_set_add(struct key_set *set, uint64_t key)
{
    const uint32_t found = key_set_find(set, key);
    if (likely(found != NO_INDEX))
        return found;
    vec_push(&set->keys, key);
    return table_add(&set->table, hash_int(key), set->keys.len - 1);
}

static inline uint64_t key_of_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

void key_set_deinit(struct key_set *set);
