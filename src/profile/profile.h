/*
 * The profile: flat arrays that refer to each other by 32-bit index. Readers fill one through
 * builder.h; once loaded it never changes, and a query works on a view that borrows from it.
 */
#pragma once

#include "util/error.h"
#include "util/pool.h"

/* Limits, far above real use. Depths count inlined frames. */
enum { MAX_STACK_DEPTH = 1 << 22, MAX_SAMPLE_TYPES = 1024 };
#define MAX_FRAMES (UINT32_MAX - MAX_STACK_DEPTH)

/* The label, with the value "true", that marks the samples of a -diff_base. */
#define BASE_LABEL "pprof::base"

struct value_type {
    string_id type, unit;
};

/* One of the values that every sample has. */
struct column {
    string_id type, unit;
    /* A stored value means value / denominator. It is 1 unless the values have fractions. */
    int64_t denominator;
};

struct mapping {
    uint64_t id, start, limit, offset;
    string_id file, build_id;
    bool has_functions, has_filenames, has_line_numbers, has_inline_frames;
    bool prefers_public_names; /* as perf does: `malloc`, where pprof shows `__libc_malloc` */
    uint64_t inode;            /* of the file, if a memory map gave it; otherwise 0 */
};

struct function {
    string_id name, system_name, file;
    int32_t start_line;
};

struct line {
    uint32_t function;
    int32_t column;
    int64_t number;
};

struct location {
    uint64_t id, address;
    struct span lines; /* each is inlined into the next; none if the address has no symbol */
    uint32_t mapping;  /* or NO_INDEX */
    bool folded;
};

/* Text if `text` is not empty, and otherwise a number. */
struct label {
    string_id key, text, unit;
    uint32_t zero; /* no padding, so that labels can be hashed and compared as bytes */
    int64_t number;
};

struct sample {
    struct span stack; /* in `frames`, the leaf first; no two stacks overlap */
    uint32_t labels;   /* in `label_sets` */
};

/* One occurrence of a sample. Its values are spread evenly over its length. */
struct event {
    int64_t start;  /* nanoseconds since the start of its recording */
    int64_t length; /* in nanoseconds; 0 for an instant */
    uint32_t sample;
};

/* When a recording with times began and ended, counted as its events are. */
struct recording {
    int64_t start, end;
};

struct profile {
    struct pool strings;
    VEC(struct column) columns;
    VEC(struct sample) samples;
    VEC(int64_t) values; /* a row of columns.len for each sample */
    /* When the samples happened, in no order. Empty unless times were asked for, and recorded. */
    VEC(struct event) events;
    VEC(int64_t) event_values; /* a row for each event; those of a sample add up to its values */
    VEC(struct recording) recordings; /* those that the events come from; a sum has several */
    index_vec frames;                 /* indices of locations */
    VEC(struct location) locations;
    VEC(struct line) lines;
    VEC(struct function) functions;
    VEC(struct mapping) mappings; /* at least one; the first is the main program */
    VEC(struct label) labels;
    /* Runs of `labels`, in which equal keys are adjacent. Set 0 is empty. Two may be equal. */
    VEC(struct span) label_sets;
    VEC(string_id) comments;

    struct value_type period_type;
    int64_t period, time_nanos, duration_nanos;
    string_id default_column, drop_frames, keep_frames, doc_url;
    /* Samples cancelled out in a merge. Only a listing of the locations need care. */
    bool has_stale_locations;
    /* It, or a profile merged into it, came from a file that showed that its end was lost. */
    bool is_cut_short;
};

#define AUTO_PROFILE CLEANUP(profile_deinit)

void profile_init(struct profile *profile);
/* Borrows all of `base`, which must outlive it. vec_own() an array before changing its items. */
void profile_init_view(struct profile *view, const struct profile *base);
/* Leaves all zeros, and accepts that. */
void profile_deinit(struct profile *profile);

/* Hands over the contents of `*profile`, leaving all zeros. */
static inline struct profile profile_move(struct profile *profile)
{
    const struct profile moved = *profile;
    *profile = (struct profile){0};
    return moved;
}

static inline struct str profile_string(const struct profile *profile, string_id id)
{
    return pool_get(&profile->strings, id);
}

static inline struct str column_type(const struct profile *profile, size_t column)
{
    return profile_string(profile, profile->columns.items[column].type);
}

static inline int64_t *sample_values(const struct profile *profile, size_t sample)
{
    return profile->values.items + sample * profile->columns.len;
}

static inline int64_t *event_values(const struct profile *profile, size_t event)
{
    return profile->event_values.items + event * profile->columns.len;
}

/* `item` is a pointer to each item of vector `v` that `span` covers. */
#define span_for_each(item, v, span)                                                               \
    for (__typeof__(&*(v)->items) item = (span).count ? (v)->items + (span).first : NULL,          \
                                  item##_end = item ? item + (span).count : NULL;                  \
         item != item##_end; item++)

#define for_each_frame(frame, profile, sample)                                                     \
    span_for_each (frame, &(profile)->frames, (sample)->stack)
#define for_each_line(line, profile, location)                                                     \
    span_for_each (line, &(profile)->lines, (location)->lines)
#define for_each_label(label, profile, set)                                                        \
    span_for_each (label, &(profile)->labels, (profile)->label_sets.items[set])

static inline const struct function *line_function(const struct profile *profile,
                                                   const struct line *line)
{
    return &profile->functions.items[line->function];
}

/* The file of the location's mapping, or the empty string. */
static inline string_id location_object(const struct profile *profile,
                                        const struct location *location)
{
    return location->mapping == NO_INDEX ? 0 : profile->mappings.items[location->mapping].file;
}

/* The index of the column of this type, or NO_INDEX. */
uint32_t profile_find_column(const struct profile *profile, struct str type);
/* The same, but gperftools' "space" and "objects" match Go's "inuse_space" and "inuse_objects". */
uint32_t profile_match_column(const struct profile *profile, struct str type);
/* The column that a name or a number picks; NULL or "" picks the profile's default. */
MUST_CHECK bool column_choose(const struct profile *profile, const char *sample_index,
                              uint32_t *column, struct error *err);
/* "samples/count cpu/nanoseconds", for messages. The caller frees it. */
char *profile_describe_columns(const struct profile *profile);

/* Decides whether a sample stays, and may change it. `index` is its place before the call. */
typedef bool sample_filter(void *context, struct sample *sample, size_t index);
void profile_filter_samples(struct profile *profile, sample_filter *keep, void *context);
/* Removes the samples whose values are all zero. */
void profile_drop_empty_samples(struct profile *profile);

/* About how many bytes the profile takes. */
size_t profile_size(const struct profile *profile);

/*
 * Removes the locations that no sample uses, and numbers the rest from 1 in the order in which the
 * samples first use them.
 */
void profile_renumber_locations(struct profile *profile);
