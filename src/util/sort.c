/* A merge sort. Large items are sorted by their addresses, and then each is moved once. */
#include "util/sort.h"

enum { LARGEST_MOVED_ITEM = 32, SMALL_SCRATCH = 1024 };

struct sorting {
    size_t size;
    bool indirect; /* the items are pointers to what is compared */
    sort_order *compare;
    void *context;
    char *scratch; /* room for half of the items */
};

/* With a constant `size`, a copy is one instruction. */
static ALWAYS_INLINE void merge(const struct sorting *s, size_t size, bool indirect, char *to,
                                const char *right, const char *end)
{
    const size_t left_size = (size_t)(right - to);
    const char *left = memcpy(s->scratch, to, left_size), *const left_end = left + left_size;
    for (; left < left_end && right < end; to += size) {
        const int order = indirect ? s->compare(*(void **)left, *(void **)right, s->context)
                                   : s->compare(left, right, s->context);
        memcpy(to, order <= 0 ? left : right, size);
        left += order <= 0 ? size : 0;
        right += order <= 0 ? 0 : size;
    }
    memcpy(to, left, (size_t)(left_end - left));
}

static void sort_range(const struct sorting *s, char *items, size_t count)
{
    char *const middle = items + count / 2 * s->size, *const end = items + count * s->size;
    if (count > 3)
        sort_range(s, items, count / 2);
    if (count > 2)
        sort_range(s, middle, count - count / 2);
    if (s->indirect)
        merge(s, sizeof(void *), true, items, middle, end);
    else if (s->size == 4)
        merge(s, 4, false, items, middle, end);
    else if (s->size == 8)
        merge(s, 8, false, items, middle, end);
    else if (s->size == 16)
        merge(s, 16, false, items, middle, end);
    else
        merge(s, s->size, false, items, middle, end);
}

/* Moves the item at `order[i]` to place i, one cycle at a time, through room for one item. */
static void permute(char *items, size_t count, size_t size, char **order, char *spare)
{
    for (size_t first = 0; first < count; first++) {
        char *const start = items + first * size;
        if (order[first] == start)
            continue;
        memcpy(spare, start, size);
        for (size_t i = first;;) {
            char *const place = items + i * size, *const source = order[i];
            order[i] = place;
            memcpy(place, source == start ? spare : source, size);
            if (source == start)
                break;
            i = (size_t)(source - items) / size;
        }
    }
}

void sort_stable(void *items, size_t count, size_t size, sort_order *compare, void *context)
{
    if (count < 2)
        return;
    const bool indirect = size > LARGEST_MOVED_ITEM;
    struct sorting s = {indirect ? sizeof(void *) : size, indirect, compare, context};
    _Alignas(max_align_t) char small[SMALL_SCRATCH];
    const size_t room = MAX(count / 2 * s.size, size);
    AUTO_FREE char *large = room > sizeof small ? mem_alloc(room, 1) : NULL;
    s.scratch = large ? large : small;
    if (!indirect) {
        sort_range(&s, items, count);
        return;
    }
    AUTO_FREE char **order = mem_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (char *)items + i * size;
    sort_range(&s, (char *)order, count);
    permute(items, count, size, order, s.scratch);
}
