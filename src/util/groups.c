#include "util/groups.h"

static uint32_t key_at(const void *items, size_t offset)
{
    uint32_t key;
    memcpy(&key, (const char *)items + offset, sizeof key);
    return key;
}

void group_by_key(const void *items, size_t count, size_t stride, size_t key_offset,
                  size_t key_count, uint32_t **order, uint32_t **starts)
{
    uint32_t *bounds = *starts = mem_zeroed(key_count + 1, sizeof **starts);
    *order = mem_alloc(count, sizeof **order);
    for (size_t i = 0; i < count; i++)
        bounds[key_at(items, i * stride + key_offset)]++;
    for (size_t key = 0; key < key_count; key++)
        bounds[key + 1] += bounds[key];
    for (size_t i = count; i-- > 0;)
        (*order)[--bounds[key_at(items, i * stride + key_offset)]] = (uint32_t)i;
}
