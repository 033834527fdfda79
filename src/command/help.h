/* Help, and suggestions for mistyped names, from the tables of reports and options. */
#pragma once

#include "command/command.h"

/* Flags are listed as "-name=VALUE"; the shell's commands and settings have no dash. */
enum help_style { HELP_FLAGS, HELP_SHELL };

void help_report(struct out *out, const struct report_kind *kind, enum help_style style);
void help_option(struct out *out, const struct option *option, enum help_style style);
/* Every report and option under its heading, the common ones first. */
void help_tables(struct out *out, enum help_style style);
/* One line in the same layout, for what is in neither table. */
void help_line(struct out *out, const char *usage, const char *description);

/* Finds the candidate that is nearest to a mistyped word. */
struct suggestion {
    struct str typed;
    const char *best; /* NULL until a candidate has been considered */
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);
/* Considers the name of every report, option and switch. */
void suggestion_consider_tables(struct suggestion *suggestion);
