/* The full-screen view. It is a front end only: every number comes from the usual queries. */
#pragma once

#include "command/command.h"

/* Fails if the view could not open, which a caller may want to know before it loads anything. */
MUST_CHECK bool tui_check(struct error *err);

/*
 * Shows the dataset, starting from a copy of `options`, until the user leaves. Then it prints the
 * command line for the last view on standard output.
 */
MUST_CHECK bool tui_run(const struct dataset *data, const struct options *options,
                        struct error *err);
/* The same for -watch: it loads round after round, and shows each in place of the one before. */
MUST_CHECK bool tui_watch(struct load_plan plan, const struct options *options, struct error *err);
