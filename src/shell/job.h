/*
 * Runs one command in a child process, which shares the profile without copying it. Ctrl-C or a
 * lack of memory then ends only the child, and no report needs to know how to stop half way.
 */
#pragma once

#include "util/out.h"

struct job {
    /* Flushes `out`, and sets `err` if it returns EXIT_ERROR. */
    enum exit_status (*write)(const void *context, struct out *out, struct error *err);
    const void *context;
    const char *pipe;  /* a command line for sh that reads the output, or NULL */
    bool attended;     /* more than a screenful goes through the pager */
    bool opens_window; /* what it starts must survive a later Ctrl-C */
};

/*
 * Sends the output to the pipe, the pager or `out`, and then the job's notices to standard error.
 * With EXIT_ERROR, an empty message means that all has been said. No other thread may be at work.
 */
enum exit_status job_run(const struct job *job, struct out *out, struct error *err);

/* The command line of the user's pager, or NULL if there is none. */
const char *job_pager(void);
