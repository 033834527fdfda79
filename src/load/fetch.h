/* A profile from a server: fetching it, naming its addresses, and keeping a copy. */
#pragma once

#include "input/input.h"
#include "load/dataset.h"
#include "symbols/symbolize.h"

/* Whether a source is to be fetched: it looks like a URL, and no file has its name. */
bool is_remote(const char *name);

/* Safe on several threads at once. Errors do not name the source. */
MUST_CHECK bool fetch_profile(const char *name, const struct load_plan *plan,
                              struct input_options how, const struct symbol_options *symbols,
                              struct profile *profile, struct error *err);
