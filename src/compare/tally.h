/* A run, or a part of one, reduced to the costs of its rows. It outlives the run. */
#pragma once

#include "compare/noise.h"
#include "compare/packed.h"
#include "compare/rows.h"
#include "query/ranking.h"

/* The numbers are as the profile stores them; tally_read() gives them in the row set's unit. */
struct tally_cell {
    int64_t sums[MEASURES];
    float variances[MEASURES];
    uint32_t row;
};

/* It takes 32 bytes for each row that has a cost. Whoever keeps many calls tally_pack(). */
struct tally {
    VEC(struct tally_cell) cells; /* each row at most once, in no order */
    VEC(int64_t) counts;          /* under -mean, MEASURES divisors for each cell */
    packed_numbers packed;        /* instead of those two, after tally_pack() */
    struct weight total;
    double total_variance, grain;
    string_id unit;
    int64_t denominator, count_denominator;
};

#define AUTO_TALLY CLEANUP(tally_deinit)

/* Of all the samples that the filters leave. */
void tally_init(struct tally *tally, const struct matched_run *run);
/* Accepts all zeros. */
void tally_deinit(struct tally *tally);

/* Leaves a tally whose cells take a few bytes each, and can be read only through a copy. */
void tally_pack(struct tally *tally);
/* Initialises a copy whose cells can be read. It may borrow from `tally`, packed or not. */
void tally_unpack(struct tally *copy, const struct tally *tally);

/* What takes a stored value to the set's unit. A later run with a finer unit changes it. */
amount tally_scale(const struct tally *tally, const struct row_set *set);
/* One of the tally's weights times `scale`: its sum or, if it has a count, its mean. */
amount tally_value(const struct tally *tally, struct weight weight, amount scale);

/* `scale` is tally_scale(), times any factor of the caller's. Under -mean these give means. */
struct reading tally_read(const struct tally *tally, const struct tally_cell *cell,
                          enum measure measure, amount scale);
struct reading tally_read_total(const struct tally *tally, amount scale);

/*
 * Tallies parts of a run, one after another: the samples with one value of a label, or what falls
 * in one slice of time. A part takes time in proportion to its own samples.
 */
struct tallier {
    const struct matched_run *run;
    struct tallier_slot *slots; /* by node */
    index_vec touched, stack;
    size_t serial;
    struct weight total;
    double total_variance;
};

#define AUTO_TALLIER CLEANUP(tallier_deinit)

void tallier_init(struct tallier *tallier, const struct matched_run *run);
void tallier_deinit(struct tallier *tallier);
/* Adds a sample of the run's view: all of its sample_weight(), or a share such as one event's. */
void tallier_add(struct tallier *tallier, size_t sample, struct weight weight);
/* Initialises `tally` with what has been added, and starts the next part. */
void tallier_finish(struct tallier *tallier, struct tally *tally);
