#include "input/stream/codec.h"

static void *create(struct error *err)
{
    error_set(err, "this is zstd data, and cprof was built without libzstd-dev");
    return NULL;
}

const struct codec zstd_codec = {.name = "zstd", .recognizes = zstd_recognizes, .create = create};
