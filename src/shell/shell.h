/* The (pprof) prompt. */
#pragma once

#include "command/command.h"

/*
 * Reads commands until they end, starting with a copy of `options`. They come from standard input
 * or, if a profile did, from the terminal. Prints its own errors.
 */
enum exit_status shell_run(struct dataset *data, const struct options *options);
