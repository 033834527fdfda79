/* The parts of a merge: merge.c has the tables, merge_header.c and merge_samples.c the rest. */
#pragma once

#include "profile/merge.h"

/* Where a column of the sum comes from. */
struct column_source {
    uint32_t column;
    int64_t factor;
};

/* One profile on its way into the sum. Each map gives the index in the sum, once it is known. */
struct import {
    struct merger *merger;
    struct builder *to;
    const struct profile *from;
    enum merge_role role;
    uint32_t *strings, *functions, *mappings, *locations, *label_sets;
    VEC(struct column_source) columns;
    VEC(struct line) lines;
    VEC(struct label) labels;
};

static inline string_id import_string(struct import *im, string_id id)
{
    if (im->strings[id] == NO_INDEX)
        im->strings[id] = builder_string(im->to, profile_string(im->from, id));
    return im->strings[id];
}

/* Replaces each location's index with the one in the sum, where new ones go in order of use. */
void import_frames(struct import *im, uint32_t *frames, size_t count);
uint32_t import_label_set(struct import *im, uint32_t set);

/* Whether a profile can join those in the merger. */
MUST_CHECK bool import_check(const struct merger *merger, const struct profile *from,
                             const char *name, struct error *err);
/* Also settles `im->columns`, which import_samples() needs. */
void import_header(struct import *im);
void import_samples(struct import *im);
