/* -watch with a report: one report for each round, until the last or until Ctrl-C. */
#pragma once

#include "cli/args.h"

/* Fails if no round gave a report. `*status` becomes that of the last report. */
MUST_CHECK bool repeat_report(const struct arguments *args, struct load_plan plan,
                              enum exit_status *status, struct error *err);
