/* What a report's writer is given. A new report is one file here and one row in command/reports.c.
 */
#pragma once

#include "load/dataset.h"
#include "options/options.h"
#include "profile/quantity.h"
#include "query/view.h"

struct report {
    const struct dataset *data;
    const struct options *options;
    const char *argument;     /* the pattern of a report that takes one */
    struct out *out;          /* a memory buffer if the format is Markdown */
    struct view view;         /* of the dataset's sum; all zeros until report_open_view() */
    struct notation notation; /* for the view's values */
    enum exit_status status;  /* a report that judges rules sets this */
};

/* A writer must fail, if it is going to, before it writes anything. */
typedef bool report_writer(struct report *report, struct error *err);

#define AUTO_REPORT CLEANUP(report_deinit)

/* Sets the view and the notation, as the options ask. Call report_deinit() even if this fails. */
MUST_CHECK bool report_open_view(struct report *report, struct error *err);
void report_deinit(struct report *report);

/* How to show the view's values under -unit and -divide_by. Fails if the unit does not apply. */
MUST_CHECK bool report_notation(const struct view *view, const struct options *options,
                                struct notation *notation, struct error *err);

void warn_unmatched_filter(const char *name);
