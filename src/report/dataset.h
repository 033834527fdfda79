/* What has been loaded, for any number of reports to read. */
#pragma once

#include "profile/profile.h"
#include "report/options.h"

/* The runs on one side of a comparison. */
struct side {
    VEC(struct profile) profiles; /* one for each run or, if they were not kept apart, their sum */
    string_list names;            /* of every run */
};

struct dataset {
    struct profile profile; /* the sum of the subject's runs, minus the base's */
    struct side subject;
    struct side base; /* empty if there is none */
    /*
     * Loads the base that `options` names, if any, in place of the present one, and remakes
     * `profile`. A failure changes nothing. It is a pointer because loading belongs to the caller.
     */
    bool (*rebase)(struct dataset *dataset, const struct options *options, struct error *err);
};
