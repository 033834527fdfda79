/* A long list of mostly small numbers, in less memory than their text. All zeros is empty. */
#pragma once

#include "util/vec.h"

/* Seven bits to a byte, with the sign in the lowest. */
struct packed {
    VEC(uint8_t) bytes;
    size_t count;
};

static inline void packed_push(struct packed *list, int64_t number)
{
    vec_reserve(&list->bytes, 10);
    uint8_t *at = list->bytes.items + list->bytes.len;
    uint64_t bits = (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
    for (; bits >= 0x80; bits >>= 7)
        *at++ = (uint8_t)(bits | 0x80);
    *at++ = (uint8_t)bits;
    list->bytes.len = (size_t)(at - list->bytes.items);
    list->count++;
}

/* Reads the number at `*at`, which starts as `bytes.items`, and moves on. */
static inline int64_t packed_next(const uint8_t **at)
{
    uint64_t bits = 0;
    uint8_t byte;
    int shift = 0;
    do {
        byte = *(*at)++;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte >= 0x80);
    return (int64_t)(bits >> 1) ^ -(int64_t)(bits & 1);
}

static inline void packed_append(struct packed *list, const struct packed *more)
{
    vec_append(&list->bytes, more->bytes.items, more->bytes.len);
    list->count += more->count;
}

static inline void packed_deinit(struct packed *list)
{
    vec_deinit(&list->bytes);
    list->count = 0;
}
