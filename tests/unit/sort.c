/* Sorting puts items in order, keeps equal ones as they were, and moves all of each item's bytes.
 */
#include "util/sort.h"
#include "check.h"

static int compare_keys(const void *a, const void *b, void *direction)
{
    return COMPARE(*(const uint8_t *)a, *(const uint8_t *)b) * *(int *)direction;
}

int main(void)
{
    static const size_t sizes[] = {1, 4, 8, 12, 16, 32, 33, 200, 1500};
    uint64_t seed = 1;
    for (int round = 0; round < 900; round++) {
        const size_t size = sizes[round % COUNT_OF(sizes)], keys = 1 + random_below(&seed, 40);
        const size_t count = random_below(&seed, round % 10 ? 12 : 600);
        int direction = round % 2 ? 1 : -1;
        AUTO_FREE uint8_t *items = mem_alloc(count, size);
        for (size_t i = 0; i < count * size; i++)
            items[i] = (uint8_t)random_below(&seed, i % size ? 256 : keys);

        /* The items of each key in turn, in their first order. */
        AUTO_FREE uint8_t *expected = mem_alloc(count, size);
        size_t placed = 0;
        for (size_t turn = 0; turn < keys; turn++)
            for (size_t i = 0; i < count; i++)
                if (items[i * size] == (direction > 0 ? turn : keys - 1 - turn))
                    memcpy(expected + placed++ * size, items + i * size, size);

        sort_stable(items, count, size, compare_keys, &direction);
        CHECK(memcmp(items, expected, count * size) == 0, "%zu items of %zu bytes", count, size);
    }
}
