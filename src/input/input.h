/* Reads one profile, whatever its compression and format. Errors do not name the input. */
#pragma once

#include "input/stream/stream.h"
#include "profile/unwind.h"

struct format;

/* All zeros reads any input in the usual way. */
struct input_options {
    const struct format *format; /* NULL to go by what the input looks like */
    bool large;       /* the source is large and never blocks, so a second core may decompress it */
    bool keep_times;  /* see builder_timed_sample() */
    const char *path; /* of the input, if it is a file */
    const struct unwind_source *unwind_rules; /* without them, only frame pointers are followed */
};

/* Makes the stream give what its layers of compression, if it has any, hold. */
MUST_CHECK bool input_unwrap(struct stream *stream, bool large, struct error *err);

/* Takes over `source`. */
MUST_CHECK bool input_read(struct source *source, struct input_options options,
                           struct profile *profile, struct error *err);
/* Reads a file, a pipe or, for "-", standard input, and finds out itself whether that is large. */
MUST_CHECK bool input_read_file(const char *path, struct input_options options,
                                struct profile *profile, struct error *err);
