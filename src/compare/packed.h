/* Numbers as varints, for what stays in memory of each of many runs. */
#pragma once

#include "util/vec.h"

typedef VEC(uint8_t) packed_numbers;

/* The sign goes to the lowest bit, so that small numbers of either sign are short. */
static inline void put_number(packed_numbers *numbers, int64_t number)
{
    uint64_t bits = (uint64_t)number << 1 ^ -(uint64_t)(number < 0);
    for (; bits >= 0x80; bits >>= 7)
        vec_push(numbers, (uint8_t)(bits | 0x80));
    vec_push(numbers, (uint8_t)bits);
}

static inline int64_t take_number(const uint8_t **next)
{
    uint64_t bits = 0;
    for (unsigned shift = 0;; shift += 7) {
        bits |= (uint64_t)(**next & 0x7f) << shift;
        if (*(*next)++ < 0x80)
            return (int64_t)(bits >> 1 ^ -(bits & 1));
    }
}
