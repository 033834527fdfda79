/* The costs, line by line, of the functions whose names match a pattern. */
#pragma once

#include "query/stacks.h"
#include "util/pattern.h"

struct listed_line {
    int64_t number;
    struct cost cost;
};

/* The part of one function that lies in one file. */
struct routine {
    struct str name;
    struct str file;          /* as it is shown; empty if the profile does not say */
    struct str recorded_file; /* as the profile has it */
    int64_t first_line;       /* the start of the function, or else a little before its samples */
    int64_t last_line;        /* a little after its samples */
    struct cost cost;         /* a recursive sample counts once */
    struct span lines;        /* those with samples, in order; some may lie before first_line */
};

struct listing {
    VEC(struct routine) routines; /* by name, then by file */
    VEC(struct listed_line) lines;
    struct pool strings;
};

#define AUTO_LISTING CLEANUP(listing_deinit)

/* Fails if no function with samples matches. Call listing_deinit() even then. */
MUST_CHECK bool listing_init(struct listing *listing, const struct view *view, const char *pattern,
                             struct error *err);
void listing_deinit(struct listing *listing);
