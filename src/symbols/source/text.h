/* What the parts of the source finder share: reading an untrusted name, and climbing folders. */
#pragma once

#include "symbols/source/finder.h"
#include "util/path.h"

/*
 * Fills in the lines, contents and path of `file`, which is all zeros, and returns 0; or returns an
 * errno value, with EINVAL for what is not a regular file. It opens nothing else and never waits.
 */
int source_read(struct source_file *file, const char *path);
void source_file_deinit(struct source_file *file);

/* Whether a file that has been read may be shown. All may that lie under `source_path`. */
bool source_is_code(const struct source_file *file, struct str source_path);

#define AUTO_SOURCE_FILE CLEANUP(source_file_deinit)

/* Whether anything is at `folder`/`name`. */
bool folder_holds(struct str folder, struct str name);

/* The folder above, or a NULL pointer at the top. */
static inline struct str folder_above(struct str folder)
{
    return str_equal(path_dir(folder), folder) ? (struct str){0} : path_dir(folder);
}
