/*
 * Merging samples has two steps: translating them into the sum's terms, and adding them to it. The
 * steps touch different parts of the builder, so one core translates a chunk while another adds
 * the chunk before.
 */
#include "profile/import.h"
#include "profile/stretch.h"
#include "util/os/parallel.h"

enum { CHUNK_SAMPLES = 8192, PREFETCH_DISTANCE = 8 };

struct translated_sample {
    struct span stack;
    uint32_t labels, hash;
    uint32_t source; /* its index before */
};

struct chunk {
    VEC(struct translated_sample) samples;
    VEC(int64_t) values;
    index_vec frames;
    bool overflowed;
} __attribute__((aligned(64)));

struct pipeline {
    struct import *im;
    size_t next_sample;
    struct chunk *filling, *full;
    uint32_t *merged_as; /* by sample: its index in the sum; NULL unless events will need it */
};

/* Appends nothing, and returns false, if every value is zero. */
static bool translate_values(const struct import *im, const int64_t *source, struct chunk *chunk)
{
    int64_t *value = vec_extend(&chunk->values, im->columns.len);
    bool any = false;
    vec_for_each (column, &im->columns) {
        chunk->overflowed |= __builtin_mul_overflow(source[column->column], column->factor, value);
        any |= *value++ != 0;
    }
    chunk->values.len -= any ? 0 : im->columns.len;
    return any;
}

static void translate_chunk(struct import *im, size_t begin, struct chunk *chunk)
{
    const struct profile *from = im->from;
    chunk->samples.len = chunk->values.len = chunk->frames.len = 0;
    vec_reserve(&chunk->frames, 1);
    for (size_t index = begin; index < MIN(begin + CHUNK_SAMPLES, from->samples.len); index++) {
        if (!translate_values(im, sample_values(from, index), chunk))
            continue;
        const struct sample *sample = &from->samples.items[index];
        const struct span span = {(uint32_t)chunk->frames.len, sample->stack.count};
        vec_append(&chunk->frames, from->frames.items + sample->stack.first, span.count);
        vec_push(&chunk->samples,
                 (struct translated_sample){span, import_label_set(im, sample->labels),
                                            .source = (uint32_t)index});
    }
    import_frames(im, chunk->frames.items, chunk->frames.len);
}

/* Looks ahead, because nearly every look-up in a large sum would otherwise miss the cache. */
static void add_chunk(struct builder *builder, size_t width, const struct chunk *chunk,
                      uint32_t *merged_as)
{
    vec_for_each (sample, &chunk->samples)
        sample->hash = sample_hash(chunk->frames.items + sample->stack.first, sample->stack.count,
                                   sample->labels);
    const struct translated_sample *samples = chunk->samples.items;
    for (size_t i = 0; i < chunk->samples.len; i++) {
        for (size_t step = 0; step < PREFETCH_STEPS; step++) {
            const size_t ahead = i + (PREFETCH_STEPS - step) * PREFETCH_DISTANCE;
            if (ahead < chunk->samples.len)
                builder_prefetch_sample(builder, samples[ahead].hash, step);
        }
        const uint32_t index = builder_merge_hashed_sample(
            builder, samples[i].hash, chunk->frames.items + samples[i].stack.first,
            samples[i].stack.count, samples[i].labels, chunk->values.items + i * width);
        if (merged_as)
            merged_as[samples[i].source] = index;
    }
    if (chunk->overflowed)
        builder->fault = OVERFLOW_FAULT;
}

static void run_step(void *context, unsigned worker, size_t step, size_t end)
{
    (void)worker, (void)end;
    const struct pipeline *p = context;
    if (step == 0)
        translate_chunk(p->im, p->next_sample, p->filling);
    else
        add_chunk(p->im->to, p->im->columns.len, p->full, p->merged_as);
}

/* Each recording's times still count from its own start. `chunk` lends its space. */
static void import_events(const struct import *im, const uint32_t *merged_as, struct chunk *chunk)
{
    const struct profile *from = im->from;
    vec_append(&im->to->profile.recordings, from->recordings.items, from->recordings.len);
    for (size_t i = 0; i < from->events.len; i++) {
        const struct event *event = &from->events.items[i];
        chunk->values.len = 0;
        if (merged_as[event->sample] != NO_INDEX &&
            translate_values(im, event_values(from, i), chunk))
            builder_event(im->to, merged_as[event->sample], chunk->values.items, event->start,
                          event->length);
    }
    if (chunk->overflowed)
        im->to->fault = OVERFLOW_FAULT;
}

void import_samples(struct import *im)
{
    const size_t count = im->from->samples.len;
    if ((im->merger->lacks_times |= !profile_has_times(im->from)))
        profile_drop_events(&im->to->profile);
    AUTO_FREE uint32_t *merged_as = im->merger->lacks_times ? NULL : new_index_map(count);
    table_reserve(&im->to->samples, im->to->samples.count + count);
    struct chunk chunks[2] = {0};
    for (size_t turn = 0; turn * CHUNK_SAMPLES < count + CHUNK_SAMPLES; turn++) {
        struct pipeline p = {im, turn * CHUNK_SAMPLES, &chunks[turn % 2], &chunks[(turn + 1) % 2],
                             merged_as};
        const bool both_have_work = turn > 0 && p.next_sample < count;
        parallel_for(2, 1, both_have_work ? parallel_width() : 1, run_step, &p);
    }
    if (merged_as)
        import_events(im, merged_as, chunks);
    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        vec_deinit(&chunks[i].samples);
        vec_deinit(&chunks[i].values);
        vec_deinit(&chunks[i].frames);
    }
}
