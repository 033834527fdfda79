/* The memory map that ends a legacy profile: a copy of /proc/self/maps, or a shorter form of it. */
#pragma once

#include "input/stream/lines.h"
#include "profile/builder.h"

/* Whether a memory map follows this line. */
bool memory_map_starts(struct str line);
/* Appends the executable mappings in the remaining lines, ignoring lines that hold none. */
void memory_map_read(struct lines *lines, struct builder *builder);

/* Moves this mapping to the front, if there is one, and gives all their ids. */
void mappings_make_main(struct profile *profile, uint32_t main);
/* Moves the first mapping that is no library to the front. */
void mappings_choose_main(struct profile *profile);
/* Gives each location with an address a mapping, adding a catch-all one if need be. */
void mappings_assign(struct profile *profile);

/* For a line that would be skipped: if it starts a profile, faults the builder and is true. */
bool refuse_another_profile(struct str line, struct builder *builder);
