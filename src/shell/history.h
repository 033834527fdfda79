/* The commands of earlier runs, kept in $XDG_STATE_HOME/cprof/history for its owner alone. */
#pragma once

#include "util/error.h"
#include "util/str.h"

/* Gives them to readline. `*path` is their file's, to be freed; or NULL if none can be kept. */
MUST_CHECK bool history_open(char **path, struct error *err);
/*
 * Adds a line, and at once saves it to `path` unless that is NULL, the line starts with a space, or
 * it has a URL with credentials.
 */
void history_record(const char *path, struct str line);
