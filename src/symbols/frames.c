#include "symbols/frames.h"

int compare_addresses(const void *left, const void *right, void *context)
{
    (void)context;
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

size_t count_below(const void *items, size_t count, size_t stride, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * stride) < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void frame_table_init(struct frame_table *table, const uint64_t *addresses, size_t count)
{
    *table = (struct frame_table){0};
    pool_init(&table->strings);
    vec_append(&table->addresses, addresses, count);
    vec_sort(&table->addresses, compare_addresses, NULL);
    size_t distinct = 0;
    vec_for_each (address, &table->addresses)
        if (!distinct || *address != table->addresses.items[distinct - 1])
            table->addresses.items[distinct++] = *address;
    table->addresses.len = distinct;
    table->stacks = mem_zeroed(distinct, sizeof *table->stacks);
}

void frame_table_deinit(struct frame_table *table)
{
    vec_deinit(&table->addresses);
    vec_deinit(&table->frames);
    pool_deinit(&table->strings);
    free(table->stacks);
}

void frame_table_add(struct frame_table *table, size_t index, struct frame frame)
{
    if (!table->stacks[index].count++)
        table->stacks[index].first = (uint32_t)table->frames.len;
    vec_push(&table->frames, frame);
}

struct span frame_table_find(const struct frame_table *table, uint64_t address)
{
    return table->stacks[vec_count_below(&table->addresses, address)];
}
