/* What to load, and how. The option table fills this in; a NULL string is an empty one. */
#pragma once

#include "util/vec.h"

struct load_options {
    string_list base, diff_base;
    bool normalize, skip_bad;
    char *input_format, *add_comment, *symbolize, *buildid;
    int64_t seconds, timeout; /* not positive: unset */
    char *watch;              /* "true", or the interval */
    int64_t rounds;           /* of a watch; 0 for no end */
    char *tls_cert, *tls_key, *tls_ca;
};

static inline const string_list *base_sources(const struct load_options *options)
{
    return options->base.len ? &options->base : &options->diff_base;
}
