/* Temporary files that vanish even if a signal or lack of memory ends the process. */
#pragma once

#include "util/error.h"

struct tempfile {
    char *path; /* NULL when there is no file */
    int fd;
};

/* $TMPDIR, or /tmp. */
const char *tempfile_directory(void);

/* Creates `directory`/`prefix`XXXXXX`suffix`, readable by its owner only. */
MUST_CHECK bool tempfile_create(struct tempfile *file, const char *directory, const char *prefix,
                                const char *suffix, struct error *err);
/* Closes the file and renames it to `path`. On failure it is still there to remove. */
MUST_CHECK bool tempfile_rename(struct tempfile *file, const char *path, struct error *err);
/* Closes the file and leaves it under its temporary name. */
void tempfile_keep(struct tempfile *file);
/* Closes and deletes the file, if there is one. */
void tempfile_remove(struct tempfile *file);

/* For a process that is about to die. Safe in a signal handler. */
void tempfile_remove_all(void);
