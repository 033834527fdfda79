/* The lines that `perf script` prints. Its -F option can leave out any of their fields. */
#pragma once

#include "input/stream/lines.h"

/* "command pid/tid [cpu] seconds: period event: frame". What is absent is empty, or -1. */
struct perf_header {
    struct str thread; /* all up to the CPU; see perf_split_thread() */
    struct str event;
    struct str frame; /* of a sample that has no call graph */
    int64_t nanos, period;
    bool is_record; /* not a sample, but a note of a fork, an mmap or the like */
};

/* "address symbol+offset (object)". */
struct perf_frame {
    uint64_t address;
    struct str symbol, object; /* empty if unknown */
    bool has_object;           /* even if it is unknown */
    bool inlined;              /* into the next frame */
};

/* Any line is a header, if only with a command. */
struct perf_header perf_parse_header(struct str line);
void perf_split_thread(struct str thread, struct str *command, struct str *pid, struct str *tid);
bool perf_parse_frame(struct str text, struct perf_frame *frame);
/* A line that adds source code, an instruction or registers to the sample above it. */
bool perf_is_annotation(struct str line);
/* The "  file:line" that follows a frame with -F +srcline. */
bool perf_parse_source(struct str text, struct str *file, int64_t *line, bool *inlined);
