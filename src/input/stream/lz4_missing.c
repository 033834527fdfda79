#include "input/stream/codec.h"

static void *create(struct error *err)
{
    error_set(err, "this is LZ4 data, and cprof was built without liblz4-dev");
    return NULL;
}

const struct codec lz4_codec = {.name = "LZ4", .recognizes = lz4_recognizes, .create = create};
