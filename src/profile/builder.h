/*
 * Builds a profile, giving equal functions, locations, label sets and samples one index each.
 *
 * A reader adds the columns first, then anything in any order. It sets the profile's other fields,
 * and may append mappings, directly. Faults are kept until builder_finish(), which every profile
 * passes through.
 */
#pragma once

#include "profile/profile.h"

#define OVERFLOW_FAULT "overflow: the values add up to more than 64 bits can hold"
#define DEPTH_FAULT "a stack is deeper than the limit of 4194304 frames"
#define FRAMES_FAULT "the stacks hold more than the limit of 4 billion frames"

struct builder {
    struct profile profile;
    struct table functions, locations, label_sets, samples;
    const char *fault;
    bool keeps_times; /* the command can use each sample's time */
};

#define AUTO_BUILDER CLEANUP(builder_deinit)

void builder_init(struct builder *builder);
void builder_deinit(struct builder *builder);

static inline string_id builder_string(struct builder *builder, struct str text)
{
    return pool_intern(&builder->profile.strings, text);
}

void builder_column(struct builder *builder, struct str type, struct str unit);
void builder_period(struct builder *builder, struct str type, struct str unit, int64_t period);
/* Adds the main mapping, for a format whose frames all come with names, files and lines. */
void builder_symbolized_mapping(struct builder *builder);
uint32_t builder_function(struct builder *builder, struct function function);
/* The location's `id` and `lines` are filled in. `lines` must not point into the profile. */
uint32_t builder_location(struct builder *builder, struct location location,
                          const struct line *lines, size_t line_count);
/* Reorders `labels`. The index of no labels is 0. */
uint32_t builder_label_set(struct builder *builder, struct label *labels, size_t count);

/* For labels whose strings come later. Once they have, and after the last set, sort them all. */
uint32_t builder_unsorted_label_set(struct builder *builder, const struct label *labels,
                                    size_t count);
void builder_sort_label_sets(struct builder *builder);

/* Adds a sample: locations from the leaf to the root, and one value for each column. */
void builder_append_sample(struct builder *builder, const uint32_t *stack, size_t depth,
                           uint32_t labels, const int64_t *values);
/* The same, but summed with an earlier one of this function's that has the same stack and labels.
 */
void builder_merge_sample(struct builder *builder, const uint32_t *stack, size_t depth,
                          uint32_t labels, const int64_t *values);

/*
 * builder_merge_sample() for a recording with times, which also notes the sample as an event if
 * times are kept. It began `start` nanoseconds after the profile did, and lasted for `length`: a
 * stretch of time that covers a part of it gets that part of its values. A reader adds all of its
 * samples so, or none.
 */
void builder_lasting_sample(struct builder *builder, const uint32_t *stack, size_t depth,
                            uint32_t labels, const int64_t *values, int64_t start, int64_t length);

/* The same for a sample that was taken in an instant. */
static inline void builder_timed_sample(struct builder *builder, const uint32_t *stack,
                                        size_t depth, uint32_t labels, const int64_t *values,
                                        int64_t time)
{
    builder_lasting_sample(builder, stack, depth, labels, values, time, 0);
}

/*
 * Only notes an event, for a reader that adds up its samples by itself and has seen `keeps_times`.
 * In the end, the values of the events of `sample`, an index, must add up to its own.
 */
void builder_event(struct builder *builder, uint32_t sample, const int64_t *values, int64_t start,
                   int64_t length);

/* Adds to the values of a sample that is there. A constant `width`, the columns, unrolls the loop.
 */
static inline void builder_add_to_sample(struct builder *builder, uint32_t sample,
                                         const int64_t *values, size_t width)
{
    int64_t *sums = builder->profile.values.items + sample * width;
    for (size_t i = 0; i < width; i++)
        if (unlikely(__builtin_add_overflow(sums[i], values[i], &sums[i])))
            builder->fault = OVERFLOW_FAULT;
}

static inline uint32_t sample_hash(const uint32_t *stack, size_t depth, uint32_t labels)
{
    return hash_bytes(stack, depth * sizeof *stack) + labels * 0x9e3779b1U;
}

enum { PREFETCH_STEPS = 3 };

/*
 * Starts to fetch what merging a sample of this hash will read: at step 0 its slot in the table,
 * at step 1 the sample there, and at step 2 that sample's stack. Each step reads the one before.
 */
static inline void builder_prefetch_sample(const struct builder *builder, uint32_t hash,
                                           size_t step)
{
    const struct profile *p = &builder->profile;
    if (step == 0) {
        table_prefetch(&builder->samples, hash);
        return;
    }
    const uint32_t at = table_find(&builder->samples, hash, index, true);
    if (at != NO_INDEX && step == 1) {
        prefetch(&p->samples.items[at]);
        prefetch(sample_values(p, at));
    } else if (at != NO_INDEX) {
        prefetch(p->frames.items + p->samples.items[at].stack.first);
        prefetch(p->frames.items + p->samples.items[at].stack.first +
                 p->samples.items[at].stack.count);
    }
}

/* builder_merge_sample() for a caller that has computed sample_hash(). Returns the index. */
uint32_t builder_merge_hashed_sample(struct builder *builder, uint32_t hash, const uint32_t *stack,
                                     size_t depth, uint32_t labels, const int64_t *values);

static inline uint32_t location_hash(const struct location *location, const struct line *lines,
                                     size_t line_count)
{
    const uint32_t lines_hash = hash_bytes(lines, line_count * sizeof *lines);
    return hash_int(location->address ^ key_of_pair(lines_hash, location->mapping));
}

/* As builder_prefetch_sample(), for a location: its slot, the location, and then its lines. */
static inline void builder_prefetch_location(const struct builder *builder, uint32_t hash,
                                             size_t step)
{
    const struct profile *p = &builder->profile;
    if (step == 0) {
        table_prefetch(&builder->locations, hash);
        return;
    }
    const uint32_t at = table_find(&builder->locations, hash, index, true);
    if (at != NO_INDEX && step == 1)
        prefetch(&p->locations.items[at]);
    else if (at != NO_INDEX)
        prefetch(p->lines.items + p->locations.items[at].lines.first);
}

/* builder_location() for a caller that has computed location_hash(). */
uint32_t builder_hashed_location(struct builder *builder, uint32_t hash, struct location location,
                                 const struct line *lines, size_t line_count);

/* Multiplies every value of a column so far. */
void builder_scale_column(struct builder *builder, uint32_t column, int64_t factor);
/* After the last sample: removes the columns for which `keep` is false. */
void builder_keep_columns(struct builder *builder, const bool *keep);

/*
 * For an input that shows that its end was lost: too few records, half a line, no trailer. The
 * reader keeps the whole records, says here how it knows, and succeeds. The first call warns "the
 * file is cut short: ..." and sets the profile's `is_cut_short`, for which a gate refuses it. With
 * nothing whole to keep, fail instead.
 */
void builder_cut_short(struct builder *builder, const char *format, ...) PRINTF_LIKE(2);

/* Checks the limits and hands over the profile. The builder must still be deinitialised. */
MUST_CHECK bool builder_finish(struct builder *builder, struct profile *profile, struct error *err);
