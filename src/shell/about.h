/* What the shell says about itself and about the session. */
#pragma once

#include "shell/session.h"

void about_greeting(const struct session *session, struct out *out);
/* Every option that the shell can set, as a line that would set it to its present value. */
void about_options(const struct session *session, struct out *out);
/* Help on a command or an option, or on everything if `topic` is NULL. */
MUST_CHECK bool about_help(const struct session *session, const char *topic, struct out *out,
                           struct error *err);
