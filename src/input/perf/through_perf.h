/* The few kinds of recording that only perf's own decoders can read. */
#pragma once

#include "profile/builder.h"

/* Reads what `perf script` makes of the file. `reason` says what it holds, for messages. */
MUST_CHECK bool read_through_perf(int fd, const char *reason, struct builder *builder,
                                  struct error *err);
