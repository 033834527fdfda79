/* A listing of source, for every form of it: costs by line, their files, and doubts about those. */
#pragma once

#include "query/listing.h"
#include "report/report.h"
#include "symbols/source/finder.h"

struct source_listing {
    const struct report *report;
    struct listing costs;
    struct source_finder *finder;
    const struct source_file *missing; /* the first */
    struct key_set all_missing;
    string_list doubts;
    struct key_set starts; /* each function's name and start line, once they are needed */
};

#define AUTO_SOURCE_LISTING CLEANUP(source_listing_deinit)

/* Lists the functions that the report's argument matches. Call the deinit even if this fails. */
MUST_CHECK bool source_listing_init(struct source_listing *listing, const struct report *report,
                                    struct error *err);
void source_listing_deinit(struct source_listing *listing);

/*
 * A walk over one routine's lines, in order: those that the file has from `routine->first_line` to
 * `last_line`, and every line with samples, whether or not the file has it.
 */
struct source_walk {
    /* If the profile names no file, it has no lines and no problem. */
    const struct source_file *file;
    const char *doubt; /* why the file seems not to be the one that was profiled, or NULL */
    int64_t last_line; /* the routine's; a caller may raise it before the first step */

    /* The line at hand. */
    int64_t number;
    struct str text;
    struct cost cost;
    bool sampled, in_file;

    const struct listed_line *next, *end;
    int64_t unlisted;
};

/* Finds the routine's file. What the walk points to belongs to the listing. */
struct source_walk source_walk_start(struct source_listing *listing, const struct routine *routine);
/* Moves to the next line. False after the last. */
bool source_walk_next(struct source_walk *walk);

/* Warns of the files, among those walked, that were missing or are in doubt. */
void source_listing_warn(const struct source_listing *listing);
