/* Storage for strings that are freed together and never move. All zeros is an empty arena. */
#pragma once

#include "util/str.h"

struct arena {
    struct arena_block *blocks;
    char *free;
    size_t room;
};

/* This many bytes may be read from the start of any copy, however short it is. */
enum { ARENA_PADDING = 128 };

/* A copy of `text`, followed by a NUL that its length does not count. */
struct str arena_copy(struct arena *arena, struct str text);
void arena_deinit(struct arena *arena);
