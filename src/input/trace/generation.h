/* Finds the batches of a trace's next generation, and reads its clock. */
#pragma once

#include "input/proto/wire.h"
#include "input/stream/stream.h"
#include "input/trace/events.h"
#include "util/vec.h"

struct batch {
    uint64_t thread, ticks;
    uint64_t offset; /* in the input, of what follows its header */
    uint32_t size;
};

typedef VEC(struct batch) batch_vec;

/* All zeros is the state before the first generation. */
struct generation {
    uint64_t number, offset;
    const uint8_t *bytes; /* those at `offset`; valid until the next generation is read */
    size_t size;
    batch_vec events, strings, stacks, cpu_samples;

    uint64_t first_ticks;
    double nanos_per_tick;
    /* The date, in nanoseconds since 1970, at `date_ticks`. It is 0 before Go 1.25. */
    int64_t date;
    uint64_t date_ticks;
};

enum generation_end {
    GENERATION_NONE,  /* the input ended before it began */
    GENERATION_WHOLE, /* an end mark or the next generation follows */
    /* The input ends in a format without end marks. It is whole if its tables lack nothing. */
    GENERATION_LAST,
    GENERATION_CUT,
    GENERATION_DAMAGED, /* with `err` set */
};

/* `has_end_marks`: the format closes each generation with EV_END_OF_GENERATION. */
enum generation_end generation_read(struct generation *generation, struct stream *stream,
                                    bool has_end_marks, struct error *err);
void generation_deinit(struct generation *generation);

/* STREAM_PADDING bytes past the cursor's end may be read. */
static inline struct cursor batch_cursor(const struct generation *generation,
                                         const struct batch *batch, const char **fault)
{
    const uint8_t *first = generation->bytes + (batch->offset - generation->offset);
    return (struct cursor){first, first + batch->size, fault};
}

static inline uint64_t generation_offset_of(const struct generation *generation, const uint8_t *pos)
{
    return generation->offset + (uint64_t)(pos - generation->bytes);
}

/* Rounds down, as Go's own reader does. Saturates, so that two results can be added. */
static inline int64_t generation_nanos(const struct generation *generation, uint64_t ticks)
{
    const double nanos = (double)(int64_t)(ticks & INT64_MAX) * generation->nanos_per_tick;
    return (int64_t)MIN(nanos, 0x1p61);
}
