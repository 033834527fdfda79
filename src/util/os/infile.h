/* The files that a user names as input. */
#pragma once

#include <sys/stat.h>

#include "util/base.h"

/* Opens a file for reading, or standard input for "-". Gives a descriptor, or -1 and errno. */
int infile_open(const char *path);
/* Whether infile_open() has opened standard input, under any name. */
bool infile_took_stdin(void);

/* When a file was last written, in nanoseconds since 1970. */
int64_t file_modified_nanos(const struct stat *status);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether the path is "-", /dev/stdin or the like: an open descriptor, and no file's own name. */
bool infile_is_descriptor(const char *path);
