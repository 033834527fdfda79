/* The web interface. */
#pragma once

#include "command/command.h"

/* Serves on the address in `options->http` until a signal ends it. */
MUST_CHECK bool web_serve(const struct dataset *data, const struct options *options,
                          struct error *err);
/* The same for the rounds of a watch, from the first that loads. */
MUST_CHECK bool web_watch(struct load_plan plan, const struct options *options, struct error *err);
