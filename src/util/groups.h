/* A counting sort, for grouping items by a small key while keeping their order. */
#pragma once

#include "util/base.h"

/*
 * Groups `count` items, `stride` bytes apart, by the uint32_t at `key_offset` in each.
 * Group k is order[starts[k]] to order[starts[k + 1] - 1]. The caller frees both arrays.
 */
void group_by_key(const void *items, size_t count, size_t stride, size_t key_offset,
                  size_t key_count, uint32_t **order, uint32_t **starts);

/* The same for a vector of structs, by one of their fields. */
#define vec_group_by(v, field, key_count, order, starts)                                           \
    group_by_key((v)->items, (v)->len, sizeof *(v)->items,                                         \
                 offsetof(__typeof__(*(v)->items), field), key_count, order, starts)
