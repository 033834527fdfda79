/* Where the runs of a comparison come from. */
#pragma once

#include "compare/noise.h"
#include "profile/profile.h"

/* It may take the profile over with profile_move(). */
typedef bool run_taker(void *taker, const char *name, struct profile *profile, struct error *err);

/* A side may be asked for several times. */
struct run_supply {
    /* Calls `take` for each run of the side, always in the same order. A side needs a run. */
    bool (*visit)(void *context, int side, run_taker *take, void *taker, struct error *err);
    void *context;
};
