/* The command line. */
#pragma once

#include "command/command.h"

enum action { ACTION_RUN, ACTION_HELP, ACTION_VERSION, ACTION_COMPLETION };

struct arguments {
    enum action action;
    struct options options;
    const struct report_kind *report; /* NULL for the shell or the web interface */
    const char *report_argument;
    const char *completion_shell;
    char *binary;
    string_list sources;
};

/* The result points into `argv`. Call arguments_deinit() even if this fails. */
MUST_CHECK bool arguments_parse(struct arguments *args, int argc, char *const *argv,
                                struct error *err);
void arguments_deinit(struct arguments *args);

void write_usage(struct out *out);
/* The completion script for "bash" or "zsh". */
MUST_CHECK bool write_completion(struct out *out, const char *shell, struct error *err);
