/* Interned strings: equal text has equal ids. Id 0 is the empty string. */
#pragma once

#include "util/arena.h"
#include "util/table.h"

typedef uint32_t string_id;

struct pool {
    VEC(struct str) strings;
    struct table table;
    struct arena arena;
};

void pool_init(struct pool *pool);
/* Starts with `base`'s strings and ids, without copying them. `base` must outlive the pool. */
void pool_init_over(struct pool *pool, const struct pool *base);
void pool_deinit(struct pool *pool);

string_id pool_intern(struct pool *pool, struct str text);
/* NO_INDEX if the text is not in the pool. */
string_id pool_find(const struct pool *pool, struct str text);

enum { POOL_BATCH = 32 };

/* pool_find() for at most POOL_BATCH texts. In a large pool they wait for memory side by side. */
void pool_find_batch(const struct pool *pool, const struct str *texts, size_t count,
                     string_id *ids);

/* The text is NUL-terminated, and stays in place for as long as the pool lives. */
static inline struct str pool_get(const struct pool *pool, string_id id)
{
    return pool->strings.items[id];
}

static inline size_t pool_size(const struct pool *pool)
{
    return pool->strings.len;
}
