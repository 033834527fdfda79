/* The formats that cprof reads. Each is one file here and one row in formats.c. */
#pragma once

#include "input/stream/stream.h"
#include "profile/builder.h"

/* How much of an input, at most, is there to recognise it by. */
enum { FORMAT_HEAD_SIZE = 64 << 10 };

struct format {
    const char *name;
    bool (*recognizes)(struct str head);
    /* Reads to the end of the stream. The caller reports a failure of the stream itself. */
    bool (*read)(struct stream *stream, struct builder *builder, struct error *err);
};

extern const struct format proto_format, legacy_cpu_format, perf_data_format;
extern const struct format heap_format, jemalloc_format, java_format, contention_format,
    thread_format, go_count_format, go_dump_format, v8_format, perf_script_format, folded_format;

static inline struct str format_head(struct stream *stream)
{
    stream_need(stream, FORMAT_HEAD_SIZE);
    return str_take(stream_window(stream), FORMAT_HEAD_SIZE);
}

/* The format of an input that starts with `head`. Fails, with NULL, by saying what it is. */
const struct format *format_detect(struct str head, struct error *err);
/* The format of this name, such as "proto" or "folded", or NULL. */
const struct format *format_find(const char *name);

/* What an input is, if it is something that people mistake for a profile. Otherwise NULL. */
const char *describe_other_binary(struct str head);
const char *describe_other_text(struct str head);

/* A function under the name that a profiler printed. Only a mangled name is rewritten later. */
uint32_t printed_function(struct builder *builder, struct str name, struct str file);
