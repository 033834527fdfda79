/* What the shell remembers from one command to the next, and carrying a command out. */
#pragma once

#include "shell/syntax.h"

/* How `o` shows, and an assignment restores, a choice that has no name. */
#define UNNAMED_CHOICE "(default)"

struct session {
    struct dataset *data;
    struct options options;
    bool attended;           /* a person types the commands */
    enum exit_status status; /* the worst verdict of any fail_if rule so far */
};

/* A statement that fails leaves the session as it was. Quitting is the caller's business. */
MUST_CHECK bool session_execute(struct session *session, const struct statement *statement,
                                struct error *err);
