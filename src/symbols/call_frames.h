/* The call frame information of binaries, for a reader that has stacks to unwind. */
#pragma once

#include "profile/unwind.h"
#include "symbols/symbolize.h"

/* Finds each binary as it would be found for its names. `options` must outlive the source. */
struct unwind_source call_frames_source(const struct symbol_options *options);
