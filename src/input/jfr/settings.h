/* What a recorder was told to do, which it writes among its events. */
#pragma once

#include "input/jfr/chunk.h"

/* They last from chunk to chunk: async-profiler writes them only once. All zeros is none. */
struct jfr_settings {
    bool was_enabled[KIND_COUNT];
    /* The time between execution samples, which changes as recordings start and stop. */
    VEC(struct period_change) periods;
    /* async-profiler can sample by the clock on the wall: instead of the CPU, or besides it. */
    int64_t wall_period;
    bool only_wall;
};

void jfr_settings_deinit(struct jfr_settings *settings);
/* Reads those of a chunk, and says which kinds of event it has. */
void jfr_settings_read(struct jfr_settings *settings, struct jfr_chunk *chunk,
                       bool has_kind[KIND_COUNT]);
/* In nanoseconds, at a time in the last chunk read. It is 0 if it is not known, or is no time. */
int64_t jfr_period_at(const struct jfr_settings *settings, int64_t ticks);
