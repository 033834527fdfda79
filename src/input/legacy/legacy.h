/*
 * What the formats from before profile.proto share. Each has a header, then samples that are lists
 * of addresses, then a memory map or a table of names. Go adds names and labels as comments.
 */
#pragma once

#include "input/format.h"
#include "input/go/text.h"
#include "input/legacy/memory_map.h"

/* A frame that one of Go's comments names. */
struct named_frame {
    uint64_t address, entry;
    struct line line;
};

struct legacy {
    struct builder *builder;
    struct lines lines;
    bool has_names;
    uint64_t counted; /* the readers add up here what the header gives a total of */
    /* The sample at hand. Its addresses become the locations of `stack` when it is added. */
    VEC(uint64_t) addresses;
    index_vec stack;
    label_vec labels;
    VEC(struct named_frame) named;
    VEC(struct line) inlined;
    /* What has been looked up or parsed before. */
    VEC(struct recent_address) recent; /* a power of two of them */
    struct pool comments;
    VEC(struct named_frame) comment_frames; /* by the id of the comment, less one */
};

#define AUTO_LEGACY CLEANUP(legacy_deinit)

/* The profiler's own frames, which reports cut off. */
enum legacy_kind { LEGACY_CPU, LEGACY_HEAP, LEGACY_CONTENTION };

void legacy_init(struct legacy *r, struct stream *stream, struct builder *builder);
void legacy_deinit(struct legacy *r);

/* Reads the next line of content. False at the end, or at a line that starts another section. */
bool legacy_next_record(struct legacy *r);

/* Adds a caller to the sample at hand. */
static inline void legacy_push(struct legacy *r, uint64_t address)
{
    vec_push(&r->addresses, address);
}

/*
 * Adds all of the addresses that `text` lists, less `bias`: a bias of 1 moves a return address
 * into the call. False if it holds anything else.
 */
MUST_CHECK bool legacy_push_all(struct legacy *r, struct str text, unsigned bias);
void legacy_label_block_size(struct legacy *r, int64_t size);
/* Adds the sample at hand, and starts another. */
void legacy_add_sample(struct legacy *r, const int64_t *values);
/* The same, with the names and labels in the comments that follow. */
void legacy_add_commented_sample(struct legacy *r, const int64_t *values);
/*
 * For a line that is not the `expected` record. False, unless it is the broken last line of a file
 * that has whole records before it.
 */
MUST_CHECK bool legacy_reject(struct legacy *r, const char *expected, struct error *err);

/* Removes the caller of a sample's leaf. */
void legacy_drop_caller(struct profile *profile, struct sample *sample);
/* A signal handler can see the leaf twice: in the signal's context and on the stack. */
void legacy_drop_repeated_leaves(struct profile *profile);

/* Skips to the memory map and reads it. False if there is none. */
bool legacy_find_memory_map(struct legacy *r);
/* The same for a profiler that always writes a map, so that a file without one was cut. */
void legacy_expect_memory_map(struct legacy *r);
/* The same for a header that states `total`. Unless a map follows, fewer records mean a cut. */
void legacy_expect_total(struct legacy *r, int64_t total);
void legacy_finish(struct legacy *r, enum legacy_kind kind);

/* These keep an overflow as the builder's fault. The first truncates. */
int64_t legacy_integer(struct legacy *r, double value);
int64_t legacy_product(struct legacy *r, int64_t a, int64_t b);

struct allocations {
    int64_t objects, bytes;
};

/* How many allocations each of `seen` stands for, if one was sampled every `period` bytes. */
double unsampling_factor(struct allocations seen, int64_t period);
/* Writes the estimate of objects and of bytes to `values`. */
void legacy_unsample(struct legacy *r, struct allocations seen, int64_t period, int64_t *values);
/* Adds the columns `prefix`objects and `prefix`space. */
void legacy_heap_columns(struct legacy *r, const char *prefix);

/* Reads the table that names the addresses of a Java profile, and ends the profile. */
void java_finish(struct legacy *r, enum legacy_kind kind);
