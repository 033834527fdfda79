/* The (pprof) prompt. */
#pragma once

#include "report/dataset.h"

/* Reads commands from standard input until it ends, starting with a copy of `options`. */
enum exit_status shell_run(struct dataset *data, const struct options *options);
