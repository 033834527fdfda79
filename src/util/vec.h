/*
 * A typed growable array. All zeros is an empty one.
 *
 * A vector may borrow another's items (cap == 0). It then frees nothing, and takes a private copy
 * when it first grows or on vec_own(). That is how a query shares the parts of a profile that it
 * does not change. The macros evaluate the vector more than once.
 */
#pragma once

#include "util/sort.h"

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t len, cap;                                                                           \
    }

typedef VEC(uint32_t) index_vec;
/* Owns its strings: see string_list_add() and string_list_deinit(). */
typedef VEC(char *) string_list;

void *vec_grow(void *items, size_t len, size_t *cap, size_t extra, size_t item_size)
    __attribute__((returns_nonnull));

/* Makes room for `extra` more items. */
#define vec_reserve(v, extra)                                                                      \
    (unlikely((v)->len + (extra) >= (v)->cap)                                                      \
         ? (void)((v)->items =                                                                     \
                      vec_grow((v)->items, (v)->len, &(v)->cap, (extra), sizeof *(v)->items))      \
         : (void)0)

/* Adds `count` uninitialised items and returns the first. */
#define vec_extend(v, count)                                                                       \
    ({                                                                                             \
        const size_t added_ = (count);                                                             \
        vec_reserve(v, added_);                                                                    \
        (v)->len += added_;                                                                        \
        (v)->items + (v)->len - added_;                                                            \
    })

#define vec_push(v, ...)                                                                           \
    ({                                                                                             \
        __typeof__(*(v)->items) pushed_ = (__VA_ARGS__);                                           \
        *vec_extend(v, 1) = pushed_;                                                               \
        (void)0;                                                                                   \
    })

/* `source` must not point into the vector. */
#define vec_append(v, source, count)                                                               \
    ({                                                                                             \
        const size_t copied_ = (count);                                                            \
        if (copied_)                                                                               \
            memcpy(vec_extend(v, copied_), (source), copied_ * sizeof *(v)->items);                \
    })

#define vec_last(v) ((v)->items[(v)->len - 1])
/* Turns a bitwise copy of a vector into one that borrows from the original. */
#define vec_mark_borrowed(v) ((void)((v)->cap = 0))
#define vec_own(v) vec_reserve(v, 0)
#define vec_deinit(v) (free((v)->cap ? (v)->items : NULL), (void)memset((v), 0, sizeof *(v)))

/* `item` is a pointer to each item in turn. The vector must not grow meanwhile. */
#define vec_for_each(item, v)                                                                      \
    for (__typeof__(&*(v)->items) item = (v)->items; (size_t)(item - (v)->items) < (v)->len; item++)

/* Equal items keep their order. */
#define vec_sort(v, compare, context)                                                              \
    sort_stable((v)->items, (v)->len, sizeof *(v)->items, compare, (void *)(context))

/* For a local vector of any type: `AUTO_VEC VEC(int) numbers = {0};`. */
#define AUTO_VEC CLEANUP(vec_deinit_any)

static inline void vec_deinit_any(void *vector)
{
    VEC(void) any;
    memcpy(&any, vector, sizeof any);
    vec_deinit(&any);
}

/* Appends a copy of `text`. */
void string_list_add(string_list *list, const char *text);
bool string_list_has(const string_list *list, const char *text);
void string_list_deinit(string_list *list);
