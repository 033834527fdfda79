/* The table of reports, and running one. Flags, the shell and the server all come through here. */
#pragma once

#include "report/report.h"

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
    report_writer
        *write_json;  /* for a report whose JSON is not a sheet, so `write` does not do it */
    unsigned formats; /* those that -format may choose besides text: IN_JSON and so on */
    unsigned needs;   /* of the dataset; 0 stands for NEED_SUM */
    /* If set, what to load when the report is the only one, and its arguments are known. */
    unsigned (*needs_for)(const char *argument, const struct options *options);
    const char *graphviz;  /* the format to which `dot` converts what `write` gives */
    const char *extension; /* if set, the output is a file's worth and never goes to a terminal */
    const struct viewer *viewer;
    unsigned shell_rows; /* how many rows the shell shows unless it is told; 0 for the usual */
    bool common;         /* listed first in help */
    bool compares;       /* takes OLD and NEW, and -fail_if */
    bool about_labels;   /* in the shell, bare words after it filter by label and not by name */
};

extern const struct report_kind report_table[];
extern const size_t report_count;

#define for_each_report(kind)                                                                      \
    for (const struct report_kind *kind = report_table; kind < report_table + report_count; kind++)

/* NULL if there is none of this name. */
const struct report_kind *report_find(struct str name);

static inline unsigned report_needs(const struct report_kind *kind)
{
    return kind->needs ? kind->needs : NEED_SUM;
}

/* Whether it writes the profile itself, which cprof can read again. */
static inline bool report_is_profile(const struct report_kind *kind)
{
    return strcmp(kind->name, "proto") == 0;
}

struct request {
    const struct report_kind *kind;
    const char *argument;
    const struct dataset *data;
    const struct options *options;
    bool interactive; /* a viewer is not waited for, and a file's worth never goes to `standard` */
    enum exit_status status; /* set by a report that succeeds */
};

/* The faults that can be told from the options alone, before anything is loaded. */
MUST_CHECK bool report_check(const struct report_kind *kind, const struct options *options,
                             struct error *err);

/* The caller flushes `out`. The report's warnings go to the caller only if it succeeds. */
MUST_CHECK bool report_write(struct request *request, struct out *out, struct error *err);

/*
 * Writes the report where it belongs: to -output, to a viewer, to a new file if it is not for a
 * terminal, or else to `standard`.
 */
MUST_CHECK bool report_deliver(struct request *request, struct out *standard, struct error *err);

/*
 * Fails if `path` is one of the dataset's inputs, unless a profile would take the place of one that
 * it was merged from. The request's `kind` may be NULL.
 */
MUST_CHECK bool output_spares_inputs(const struct request *request, const char *path,
                                     struct error *err);

/* Sets up standard output, with colour and width as the terminal and the options allow. */
void report_init_stdout(struct out *out, const struct options *options);

/* Opens a file or URL in the user's web browser, and does not wait. */
MUST_CHECK bool open_in_browser(const char *target, struct error *err);
