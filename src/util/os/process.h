/* Other programs, started from an argument vector and never through a shell. */
#pragma once

#include <sys/types.h>

#include "util/out.h"

struct command {
    const char *const *argv; /* ends with NULL; argv[0] is looked up in $PATH */
    const char *package;     /* what to install if the program is missing, or NULL */
    int input, output;       /* descriptors for its standard input and output; 0 keeps ours */
    int errors;              /* the same for its standard error */
    bool quiet;              /* discard its standard error */
};

/* Whether a program of this name can be started. */
bool process_exists(const char *name);
/* The programs that may open a web page, between colons. Empty if there is no display. */
const char *process_browsers(void);
MUST_CHECK bool process_start(const struct command *command, pid_t *pid, struct error *err);
/* Waits for the program, and fails unless it exits with status 0. Cancelling the task kills it. */
MUST_CHECK bool process_wait(const struct command *command, pid_t pid, struct error *err);
/* Runs the program to its end and appends its standard output to `out`. */
MUST_CHECK bool process_capture(struct command command, struct out *out, struct error *err);
