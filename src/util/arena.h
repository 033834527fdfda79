/* Storage for strings that are freed together and never move. All zeros is an empty arena. */
#pragma once

#include "util/str.h"

struct arena {
    struct arena_block *blocks;
    char *free;
    size_t room;
};

/* A copy of `text`, followed by a NUL that its length does not count. */
struct str arena_copy(struct arena *arena, struct str text);
void arena_deinit(struct arena *arena);
