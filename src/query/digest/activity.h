/* What a runtime is busy with, told from the names of its functions. */
#pragma once

#include "util/str.h"

enum activity {
    ACTIVITY_NONE,
    ACTIVITY_COLLECTION,
    ACTIVITY_ALLOCATION,
    ACTIVITY_SCHEDULING,
    ACTIVITY_SYSTEM_CALLS,
    ACTIVITY_LOCKS,
    ACTIVITY_IDLE,
    ACTIVITIES,
};

/* Of a function that is not the program's own, with all that it calls. */
enum activity activity_of(struct str name);
