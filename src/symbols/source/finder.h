/* Finds and reads the source files that a profile names. */
#pragma once

#include "util/str.h"
#include "util/vec.h"

struct source_file {
    VEC(struct str) lines; /* without their line endings */
    char *path;            /* where it was found, or NULL */
    char *problem;         /* why it was not, in pprof's words; or NULL */
    char *advice;          /* with a problem: where it was looked for, and which flag would help */
    char *contents;
    int64_t modified_nanos;
};

/* One thread at a time may use a finder. */
struct source_finder;

#define AUTO_SOURCE_FINDER CLEANUP(source_finder_destroy)

/* The arguments are -source_path and -trim_path. They may be NULL, and must outlive the finder. */
struct source_finder *source_finder_create(const char *source_path, const char *trim_path);
void source_finder_destroy(struct source_finder **finder);

/* The file that the profile calls `recorded`. It is read once, and belongs to the finder. */
const struct source_file *source_find(struct source_finder *finder, struct str recorded);

/* Counting from 1. A line that the file does not have is empty. */
static inline struct str source_line(const struct source_file *file, int64_t number)
{
    return number >= 1 && (uint64_t)number <= file->lines.len ? file->lines.items[number - 1]
                                                              : STR("");
}

/* False if the line is blank, or nothing but a comment. */
bool source_line_has_code(const struct source_file *file, int64_t number);
