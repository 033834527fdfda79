#include "util/table.h"

uint64_t hash_seed;

__attribute__((constructor)) static void choose_hash_seed(void)
{
    /* The stack's address is random in every run, and costs no system call. */
    hash_seed = (uintptr_t)__builtin_frame_address(0) * 0xd6e8feb86659fd93U;
}

static void place(struct table *table, struct table_slot slot)
{
    const size_t mask = table->slots.len - 1;
    size_t at = slot.hash & mask;
    while (table->slots.items[at].entry)
        at = (at + 1) & mask;
    table->slots.items[at] = slot;
}

void table_reserve(struct table *table, size_t count)
{
    /* A borrowed table has no capacity, so this also copies it before its first change. */
    if (count * 2 <= table->slots.cap)
        return;
    if (count >= NO_INDEX / 2)
        out_of_memory();
    size_t size = MAX(table->slots.len, 16);
    while (size < count * 2)
        size *= 2;
    struct table old = *table;
    table->slots.items = mem_zeroed(size, sizeof(struct table_slot));
    table->slots.len = table->slots.cap = size;
    vec_for_each (slot, &old.slots)
        if (slot->entry)
            place(table, *slot);
    table_deinit(&old);
}

uint32_t table_add(struct table *table, uint32_t hash, size_t index)
{
    table_reserve(table, ++table->count);
    place(table, (struct table_slot){hash, (uint32_t)index + 1});
    return (uint32_t)index;
}

void table_deinit(struct table *table)
{
    vec_deinit(&table->slots);
    table->count = 0;
}

void key_set_deinit(struct key_set *set)
{
    vec_deinit(&set->keys);
    table_deinit(&set->table);
}
