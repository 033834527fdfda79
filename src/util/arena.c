#include "util/arena.h"

enum { BLOCK_SIZE = 60 << 10 };

struct arena_block {
    struct arena_block *next;
    char bytes[];
};

struct str arena_copy(struct arena *arena, struct str text)
{
    const size_t size = text.len + 1;
    if (size > arena->room) {
        arena->room = MAX(size, BLOCK_SIZE);
        struct arena_block *block = mem_alloc(sizeof *block + arena->room + ARENA_PADDING, 1);
        block->next = arena->blocks;
        arena->blocks = block;
        arena->free = block->bytes;
    }
    char *copy = memcpy(arena->free, text.ptr, text.len);
    copy[text.len] = '\0';
    arena->free += size;
    arena->room -= size;
    return (struct str){copy, text.len};
}

void arena_deinit(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}
