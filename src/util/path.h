/* Paths as text: nothing here touches the file system. */
#pragma once

#include "util/out.h"

/* The last element, ignoring trailing slashes; "." for an empty path. */
struct str path_base(struct str path);
/* All before the last element; "." if there is no slash. */
struct str path_dir(struct str path);
/* `directory`/`name`, which the caller frees. */
char *path_join(struct str directory, struct str name);

/*
 * The path without doubled slashes, "." elements or ".." elements that can be resolved. The result
 * is `path` itself if it is clean, and otherwise lives in the memory buffer `scratch`.
 */
struct str path_clean(struct str path, struct out *scratch);
