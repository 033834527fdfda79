/* The web interface. */
#pragma once

#include "command/command.h"

/* Serves on the address in `options->http` until a signal ends it. */
MUST_CHECK bool web_serve(const struct dataset *data, const struct options *options,
                          struct error *err);
