/*
 * A dataset is what has been loaded, for any number of reports to read: a series of runs, perhaps
 * a second series as their base, and the sum of it all.
 *
 * A run that is in a file need not stay in memory, because it can be read again. So a dataset
 * gives the same answers whatever it holds, and its memory follows what was asked of it.
 */
#pragma once

#include "load/fleet.h"
#include "load/options.h"
#include "profile/profile.h"

/* What the reports will read. */
enum dataset_need {
    NEED_SUM = 1,    /* the dataset's `profile` */
    NEED_RUNS = 2,   /* side_visit() */
    NEED_TIMES = 4,  /* each sample's time, where a recording has them */
    NEED_ROUNDS = 8, /* the dataset's `rounds`, if a watch loads it */
    NEED_ANY_REPORT = NEED_SUM | NEED_RUNS | NEED_TIMES | NEED_ROUNDS,
};

/* What the pointers lead to must outlive the dataset. */
struct load_plan {
    const string_list *sources; /* files, folders, @lists and URLs */
    const char *binary;         /* named on the command line, or NULL */
    const struct load_options *options;
    unsigned needs;
    const char *sample_type; /* as -sample_index gave it at the start, or NULL */
    struct planned_output output;
};

/* Fails if a source, such as standard input, cannot be loaded a second time. */
MUST_CHECK bool plan_can_repeat(const struct load_plan *plan, struct error *err);

/* One input. */
struct run {
    char *source;
    char *name;             /* what messages and reports call it: a URL has no secrets here */
    bool is_file;           /* a regular one, which can be read again */
    int64_t size, modified; /* of that file when it was loaded; in bytes, and nanoseconds */
    bool is_held;
    struct profile profile; /* if it is held */
};

struct side {
    VEC(struct run) runs;
    struct profile sum; /* of several runs, if it is needed */
    string_list warnings;
};

struct dataset {
    struct load_plan plan;
    struct side subject;
    struct side base;       /* it has no runs if there is none */
    struct profile profile; /* with NEED_SUM: the sum of the subject's runs, minus the base's */
    struct side rounds; /* under a watch: that sum in earlier rounds and in this one, or no runs */
};

#define AUTO_DATASET CLEANUP(dataset_deinit)

/*
 * Its warnings go to the caller, and also stay with the sides. To load again, give the plan of one
 * dataset to another. Call dataset_deinit() even if this fails.
 */
MUST_CHECK bool dataset_load(struct dataset *data, struct load_plan plan, struct error *err);
/* Accepts all zeros. */
void dataset_deinit(struct dataset *data);

/*
 * Loads the base that `options` names, if any, in place of the present one, and remakes `profile`.
 * A failure changes nothing. The dataset keeps no pointer to `options`.
 */
MUST_CHECK bool dataset_rebase(struct dataset *data, const struct load_options *options,
                               struct error *err);

/* It may take the profile over with profile_move(); that then lasts no longer than the dataset. */
typedef bool run_visitor(void *context, const struct run *run, struct profile *profile,
                         struct error *err);

/*
 * Calls `visit` for one run at a time, in order, though not always on the caller's thread. Runs
 * that are not held are read, on all cores; a file that has changed since the load is an error.
 * Several threads may visit one dataset at once.
 */
MUST_CHECK bool side_visit(const struct dataset *data, const struct side *side, run_visitor *visit,
                           void *context, struct error *err);

/* When the subject was recorded, or else last written, in nanoseconds since 1970; 0 if unknown. */
int64_t dataset_recorded_at(const struct dataset *data);
