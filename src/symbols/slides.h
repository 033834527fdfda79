/*
 * perf's text has names and addresses but no mappings, and an address may be an offset in the file
 * or a place in any of several processes. The names tell which: a binary moves by whole pages, so
 * each name votes for the few distances, or slides, that would put its address in its function.
 */
#pragma once

#include "symbols/binary.h"

struct slide {
    uint64_t distance; /* what to subtract from an address */
    size_t votes;
};

typedef VEC(struct slide) slide_vec;

/* Lists the likeliest first. It leaves `slides` empty if the mapping is a real one. */
void slides_find(slide_vec *slides, const struct binary *binary, const struct profile *profile,
                 const struct mapping *mapping);
/* The likeliest distance that puts the address in the binary's code, or else 0. */
uint64_t slides_choose(const slide_vec *slides, const struct binary *binary, uint64_t address);
