/* The table of reports, and running one. A new report is one file here and one row in reports.c. */
#pragma once

#include "profile/quantity.h"
#include "query/view.h"
#include "report/dataset.h"

struct report;
typedef bool report_writer(struct report *report, struct error *err);

/* A program that shows a report. */
struct viewer {
    const char *program, *argument; /* `program` is NULL for a web browser */
    const char *package;
};

struct report_kind {
    const char *name;
    const char *argument; /* what help calls it; NULL if the report takes none */
    const char *help;
    report_writer *write;
    /* Writes the formats that -format chooses; `formats` has bit (1 << format) for each. */
    report_writer *write_data;
    unsigned formats;
    const char *graphviz;  /* the format to which `dot` converts what `write` gives */
    const char *extension; /* if set, the output is a file's worth and never goes to a terminal */
    const struct viewer *viewer;
    bool common;      /* listed first in help */
    bool compares;    /* reads the dataset's sides, each run by itself, instead of its profile */
    bool may_compare; /* reads them too, if there is a base */
};

extern const struct report_kind report_table[];
extern const size_t report_count;

#define for_each_report(kind)                                                                      \
    for (const struct report_kind *kind = report_table; kind < report_table + report_count; kind++)

/* NULL if there is none of this name. */
const struct report_kind *report_find(struct str name);

struct request {
    const struct report_kind *kind;
    const char *argument;
    const struct dataset *data;
    const struct options *options;
    bool interactive; /* a viewer is not waited for, and a file's worth never goes to `standard` */
    bool tripped;     /* set by the report if a -fail_if rule tripped */
};

/* What a report's writer is given. It must fail, if it is going to, before it writes anything. */
struct report {
    struct request *request;
    const struct options *options;
    struct view view;         /* all zeros for a report that `compares` */
    struct notation notation; /* for the view's values */
    struct out *out;
};

/* The faults that can be told from the options alone, before anything is loaded. */
MUST_CHECK bool report_check(const struct report_kind *kind, const struct options *options,
                             struct error *err);

/* Writes the report to `out`, and does not flush it. */
MUST_CHECK bool report_write(struct request *request, struct out *out, struct error *err);

/*
 * Writes the report where it belongs: to -output, to a viewer, to a new file if it is not for a
 * terminal, or else to `standard`, which it flushes.
 */
MUST_CHECK bool report_deliver(struct request *request, struct out *standard, struct error *err);

/* Sets up standard output, with colour and width as the terminal and the options allow. */
void report_init_stdout(struct out *out, const struct options *options);

/* Opens a file or URL in the user's web browser, and does not wait. */
MUST_CHECK bool open_in_browser(const char *target, struct error *err);

/* How to show the view's values under -unit and -divide_by. Fails if the unit does not apply. */
MUST_CHECK bool report_notation(const struct view *view, const struct options *options,
                                struct notation *notation, struct error *err);
