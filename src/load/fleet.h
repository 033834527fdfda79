/* Many inputs: naming them by directory or list, and reading them on all cores. */
#pragma once

#include "profile/profile.h"

/* The file that the report will be written to. A directory may hold it from the last time. */
struct planned_output {
    const char *path; /* or NULL */
    bool is_profile;
};

/*
 * Appends to `names` what `argument` stands for: the files under a directory, in order of name and
 * without hidden ones or an earlier `output`; the lines of an @file; or else itself.
 */
MUST_CHECK bool fleet_expand(const char *argument, struct planned_output output, string_list *names,
                             struct error *err);

struct fleet {
    /* Called on several threads at once. Errors of both steps name the input. */
    bool (*read)(void *context, size_t index, struct profile *profile, struct error *err);
    /* Called for one profile at a time, in order. It may take the profile over. */
    bool (*accept)(void *context, size_t index, struct profile *profile, struct error *err);
    void *context;
    size_t count;
    bool skip_bad;        /* an input that either step fails on is reported and left out */
    unsigned min_workers; /* for inputs that wait for something other than a core */
};

/* The error, and the order of the warnings, do not depend on the number of threads. */
MUST_CHECK bool fleet_load(const struct fleet *fleet, struct error *err);
