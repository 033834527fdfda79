/* The formats that cprof reads. Each is one file here and one row in formats.c. */
#pragma once

#include "input/stream.h"
#include "profile/builder.h"

/* How much of an input, at most, is there to recognise it by. */
enum { FORMAT_HEAD_SIZE = 16 << 10 };

struct format {
    const char *name;
    bool (*recognizes)(struct str head);
    /* Reads to the end of the stream. The caller reports a failure of the stream itself. */
    bool (*read)(struct stream *stream, struct builder *builder, struct error *err);
};

extern const struct format proto_format;

/* The format of an input that starts with `head`. Fails, with NULL, by saying what it is instead.
 */
const struct format *format_detect(struct str head, struct error *err);
