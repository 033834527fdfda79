/* What -list needs in any format: the costs by line, their files, and doubts about those files. */
#pragma once

#include "query/listing.h"
#include "report/report.h"
#include "symbols/sources.h"

struct source_listing {
    const struct report *report;
    struct listing costs;
    struct source_finder *finder;
    const struct source_file *missing, *changed; /* the first of each */
    const struct routine *moved;                 /* in `changed` */
    struct key_set all_missing;
    struct key_set starts; /* each function's name and start line, once they are needed */
};

#define AUTO_SOURCE_LISTING CLEANUP(source_listing_deinit)

/* Lists the functions that the report's argument matches. Call the deinit even if this fails. */
MUST_CHECK bool source_listing_init(struct source_listing *listing, const struct report *report,
                                    struct error *err);
void source_listing_deinit(struct source_listing *listing);

/* It belongs to the listing. If the profile names no file, it has no lines and no problem. */
const struct source_file *source_listing_file(struct source_listing *listing,
                                              const struct routine *routine);
/* Flushes the report, and below it says which files were missing or are not the ones profiled. */
void source_listing_finish(const struct source_listing *listing);
