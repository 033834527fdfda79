/*
 * The formats that cprof reads. Each is one `struct format` and one row in formats.c, which gives
 * it detection, a name for -input_format, and a place in messages.
 */
#pragma once

#include "input/stream/stream.h"
#include "profile/builder.h"

/* How much of an input, at most, is there to recognise it by. */
enum { FORMAT_HEAD_SIZE = 64 << 10 };

/*
 * Where stacks share their frames in the file, a small file can hold very many: a tree of N
 * branches has up to N * N / 2, and one deep stack may be paired with any number of labels.
 */
enum { MAX_SHARED_FRAMES = 1 << 28 };
#define SHARED_FRAMES_FAULT "the stacks hold more than the limit of 268435456 frames"

struct input_options;

struct format {
    const char *name; /* as -input_format takes it */
    bool (*recognizes)(struct str head);
    /*
     * Reads to the end of the stream, or fails: what follows a first profile is never ignored. The
     * caller reports a failure of the stream itself. Under -input_format this gets any input at
     * all, recognised or not. See builder_cut_short() for an input that ends too soon.
     */
    bool (*read)(struct stream *stream, struct builder *builder, struct error *err);
    /* In place of `read`, for a format that needs more than its bytes. */
    bool (*read_with_options)(struct stream *stream, const struct input_options *options,
                              struct builder *builder, struct error *err);
};

extern const struct format contention_format;
extern const struct format folded_diff_format;
extern const struct format folded_format;
extern const struct format go_count_format;
extern const struct format go_dump_format;
extern const struct format go_trace_format;
extern const struct format heap_format;
extern const struct format java_format;
extern const struct format jemalloc_format;
extern const struct format jfr_format;
extern const struct format json_format;
extern const struct format legacy_cpu_format;
extern const struct format perf_data_format;
extern const struct format perf_script_format;
extern const struct format proto_format;
extern const struct format speedscope_format;
extern const struct format thread_format;
extern const struct format trace_events_format;
extern const struct format v8_format;
extern const struct format v8_heap_format;

static inline struct str format_head(struct stream *stream)
{
    stream_need(stream, FORMAT_HEAD_SIZE);
    return str_take(stream_window(stream), FORMAT_HEAD_SIZE);
}

/* The format of an input that starts with `head`. Fails, with NULL, by saying what it is. */
const struct format *format_detect(struct str head, struct error *err);
/* False for NULL, and for a format that is known only by how its lines look, as a log's might. */
bool format_has_signature(const struct format *format);
/* The format of this name, such as "proto" or "folded". Fails, with NULL, by listing all. */
const struct format *format_find(const char *name, struct error *err);

/* What an input is, if it is something that people mistake for a profile. Otherwise NULL. */
const char *describe_other_binary(struct str head);
const char *describe_other_text(struct str head);

/* A function under the name that a profiler printed. Only a mangled name is rewritten later. */
uint32_t printed_function(struct builder *builder, struct str name, struct str file);
