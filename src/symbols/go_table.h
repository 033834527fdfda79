/*
 * The table of functions and lines that Go's runtime uses for tracebacks, and which even a stripped
 * binary keeps. This reads the layout of Go 1.20 and later, on little-endian machines.
 */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/frames.h"

/* Points into the file. All zeros is a table without functions. */
struct go_table {
    struct str functions, names, unit_files, files, programs, function_data;
    size_t function_count;
    uint64_t text;       /* the address from which the functions' offsets count */
    unsigned quantum;    /* the size of the smallest instruction */
    const char *problem; /* why a Go program's table is not used, or NULL */
};

/* Leaves no functions if the file has no such table, or one that is not laid out as expected. */
void go_table_init(struct go_table *go, const struct elf_file *file);
void go_table_read_symbols(const struct go_table *go, symbol_vec *symbols);
/* Gives frames to the addresses in Go code that have none. */
void go_table_find_frames(const struct go_table *go, struct frame_table *table);
