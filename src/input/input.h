/* Reads one profile, whatever its compression and format. Errors do not name the input. */
#pragma once

#include "input/stream.h"
#include "profile/profile.h"

/* Makes the stream give what its layers of compression, if it has any, hold. */
MUST_CHECK bool input_unwrap(struct stream *stream, bool large, struct error *err);

/* Takes over `source`. If it is `large` and never blocks, a second core decompresses it. */
MUST_CHECK bool input_read(struct source *source, bool large, struct profile *profile,
                           struct error *err);
/* Reads a file, a pipe or, for "-", standard input. */
MUST_CHECK bool input_read_file(const char *path, struct profile *profile, struct error *err);
