/* An output file that is written whole or left as it was. */
#pragma once

#include "util/os/tempfile.h"
#include "util/out.h"

struct outfile {
    struct out out;
    struct tempfile draft; /* none for a device or a pipe, which is written in place */
    char *target;
};

/* Write to `file->out`. Errors do not name the path. Call outfile_deinit() whatever happens. */
MUST_CHECK bool outfile_open(struct outfile *file, const char *path, struct error *err);
MUST_CHECK bool outfile_commit(struct outfile *file, struct error *err);
/* Without a commit, the target is untouched. Accepts all zeros. */
void outfile_deinit(struct outfile *file);
