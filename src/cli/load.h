/* From the names on the command line to the dataset that reports read. */
#pragma once

#include "cli/args.h"
#include "symbols/symbolize.h"

struct loaded {
    struct dataset dataset;
    const struct arguments *args;
};

/* `args` must outlive the result. It lasts as long as the process. */
MUST_CHECK bool load(struct loaded *loaded, const struct arguments *args, struct error *err);
