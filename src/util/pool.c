#include "util/pool.h"

void pool_init(struct pool *pool)
{
    *pool = (struct pool){0};
    vec_push(&pool->strings, STR(""));
}

void pool_init_over(struct pool *pool, const struct pool *base)
{
    *pool = (struct pool){.strings = base->strings, .table = base->table};
    vec_mark_borrowed(&pool->strings);
    vec_mark_borrowed(&pool->table.slots);
}

void pool_deinit(struct pool *pool)
{
    vec_deinit(&pool->strings);
    table_deinit(&pool->table);
    arena_deinit(&pool->arena);
}

static string_id find(const struct pool *pool, struct str text, uint32_t hash)
{
    return text.len ? table_find(&pool->table, hash, id, str_equal(pool_get(pool, id), text)) : 0;
}

string_id pool_find(const struct pool *pool, struct str text)
{
    return find(pool, text, hash_bytes(text.ptr, text.len));
}

/* A look-up reads a slot, then a string's place, then its bytes. Each loop fetches one of them. */
void pool_find_batch(const struct pool *pool, const struct str *texts, size_t count, string_id *ids)
{
    uint32_t hashes[POOL_BATCH];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_bytes(texts[i].ptr, texts[i].len);
        table_prefetch(&pool->table, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        if ((ids[i] = table_find(&pool->table, hashes[i], id, true)) != NO_INDEX)
            __builtin_prefetch(&pool->strings.items[ids[i]]);
    for (size_t i = 0; i < count; i++)
        if (ids[i] != NO_INDEX) {
            __builtin_prefetch(pool_get(pool, ids[i]).ptr);
            __builtin_prefetch(str_end(pool_get(pool, ids[i])));
        }
    for (size_t i = 0; i < count; i++)
        if (ids[i] == NO_INDEX || !str_equal(pool_get(pool, ids[i]), texts[i]))
            ids[i] = find(pool, texts[i], hashes[i]);
}

string_id pool_intern(struct pool *pool, struct str text)
{
    const uint32_t hash = hash_bytes(text.ptr, text.len);
    const string_id found = find(pool, text, hash);
    if (found != NO_INDEX)
        return found;
    vec_push(&pool->strings, arena_copy(&pool->arena, text));
    return table_add(&pool->table, hash, pool->strings.len - 1);
}
