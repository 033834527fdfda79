/*
 * The records of one file or pipe, in the order in which perf wrote them, and out of their
 * compression. A recording made with --threads has a lane for each thread.
 */
#pragma once

#include "input/perf/layout.h"
#include "input/stream/stream.h"

struct lane {
    struct stream *stream; /* of a pipe; otherwise the file is mapped */
    struct str file;       /* of which the first `released` bytes are no longer mapped */
    size_t released;
    struct str rest; /* the file's records that have not been read */
    uint64_t offset; /* of the last record, or of the one that it was compressed in */
    bool is_lasting; /* the last record stays in place until it is released */
    bool ended, cut; /* it has no more records; it ended in the middle of one */

    void *zstd;
    struct str packed, unpacked; /* what is left of each */
    char *buffer;
    bool may_hold_more; /* the decompressor filled the buffer */
};

/* Maps a whole file, for `rest` to be set to its records. The descriptor stays the caller's. */
MUST_CHECK bool lane_map(struct lane *lane, int fd, struct error *err);
void lane_deinit(struct lane *lane);

/* Gives the start of the next record, which is whole, or NULL at the end. */
MUST_CHECK bool lane_next(struct lane *lane, const char **record, struct error *err);
/* The records before this offset are no longer needed, and need not take up memory. */
void lane_release(struct lane *lane, uint64_t offset);
