/*
 * Code that has no binary, but a list of its symbols in a text file: the kernel's, and a JIT's.
 * The addresses in `table` count from the start of the mapping. Each function fails by saying why
 * there is no list.
 */
#pragma once

#include <stdio.h>

#include "profile/profile.h"
#include "symbols/frames.h"

/* Whether the mapping is the kernel's or a module's, as perf names them. */
bool is_kernel_mapping(const struct profile *profile, const struct mapping *mapping);
/* Uses perf's copy of the list, or else the running kernel's if that is the one that was recorded.
 */
MUST_CHECK bool kernel_find_frames(const struct profile *profile, const struct mapping *mapping,
                                   struct frame_table *table, struct error *err);

MUST_CHECK bool jit_map_find_frames(const char *path, struct frame_table *table, struct error *err);

/* Takes the names of the frames apart. A file and a line that a frame has already are kept. */
void jit_rename_frames(struct frame_table *table);

/* The lines of a list. */
struct list_file {
    FILE *file;
    char *buffer;
    size_t capacity;
    struct str line;
};

#define AUTO_LIST_FILE CLEANUP(list_file_close)

/* Opens nothing but a regular file. On failure `file` is NULL and errno is set; it has no lines. */
struct list_file list_file_open(const char *path);
bool list_file_next(struct list_file *list);
void list_file_close(struct list_file *list);
