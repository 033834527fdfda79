/*
 * Tells a binary that was rebuilt in place from the one that was recorded. gperftools and jemalloc
 * record no build ID, but their memory maps have each file's inode, and the files have times.
 */
#pragma once

#include "profile/profile.h"

/* Follows the path of such a binary in its mapping, so that nothing later takes it for the old. */
#define REPLACED_MARK " (replaced)"
#define REPLACED_REASON "was rebuilt or replaced after the profile was recorded"

/*
 * Whether the file at `path` has taken the place of the one that was mapped. `written` is when the
 * profile was, in nanoseconds since 1970, or 0. In doubt, it has not.
 */
bool binary_was_replaced(const struct profile *profile, const struct mapping *mapping,
                         const char *path, int64_t written);
