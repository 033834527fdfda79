/* What a binary says about a batch of addresses. DWARF, Go's table and the symbols each add to it.
 */
#pragma once

#include "symbols/demangle.h"

struct frame {
    string_id function; /* as the linker knows it, so perhaps mangled */
    string_id file;
    int32_t line, column, start_line;
    bool readable; /* the linker has no name for it, so `function` is already the one to show */
};

struct frame_table {
    VEC(uint64_t) addresses; /* as the binary counts them; ascending and distinct */
    struct span *stacks;     /* for each address, its frames, each inlined into the next */
    VEC(struct frame) frames;
    struct pool strings;
    enum demangling style; /* of the readable names */
};

#define AUTO_FRAME_TABLE CLEANUP(frame_table_deinit)

/* Takes `addresses` in any order, with repeats. None of them has frames yet. */
void frame_table_init(struct frame_table *table, const uint64_t *addresses, size_t count);
void frame_table_deinit(struct frame_table *table);

/* Adds an outer frame to the address at `index`. An address gets all its frames in a row. */
void frame_table_add(struct frame_table *table, size_t index, struct frame frame);
/* The frames of an address that the table was given. */
struct span frame_table_find(const struct frame_table *table, uint64_t address);

/*
 * How many of `count` items, `stride` bytes apart, lie below `address`. Each starts with its
 * address as a uint64_t, and they ascend.
 */
size_t count_below(const void *items, size_t count, size_t stride, uint64_t address);
#define vec_count_below(v, address) count_below((v)->items, (v)->len, sizeof *(v)->items, address)
/* For vec_sort(), on such items. */
int compare_addresses(const void *left, const void *right, void *context);
