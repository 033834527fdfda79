#include <lz4frame.h>

#include "input/stream/codec.h"
#include "util/os/dynlib.h"

#define LZ4_FUNCTIONS(F)                                                                           \
    F(LZ4F_createDecompressionContext)                                                             \
    F(LZ4F_freeDecompressionContext)                                                               \
    F(LZ4F_decompress)                                                                             \
    F(LZ4F_isError)                                                                                \
    F(LZ4F_getErrorName)
DYNLIB(lz4, "liblz4.so.1", "liblz4-1", LZ4_FUNCTIONS);

static void *create(struct error *err)
{
    LZ4F_dctx *context = NULL;
    if (lz4_load(err) && lz4.LZ4F_createDecompressionContext(&context, LZ4F_VERSION) != 0)
        out_of_memory();
    return context;
}

static void destroy(void *context)
{
    lz4.LZ4F_freeDecompressionContext(context);
}

static enum codec_result step(void *context, struct codec_buffers *buffers, struct error *err)
{
    size_t taken = (size_t)(buffers->in_end - buffers->in);
    size_t given = (size_t)(buffers->out_end - buffers->out);
    const size_t code =
        lz4.LZ4F_decompress(context, buffers->out, &given, buffers->in, &taken, NULL);
    if (lz4.LZ4F_isError(code)) {
        error_set(err, "%s", lz4.LZ4F_getErrorName(code));
        if (strcmp(err->message, "ERROR_allocation_failed") == 0)
            out_of_memory();
        return CODEC_FAILED;
    }
    buffers->in += taken;
    buffers->out += given;
    return code ? CODEC_CONTINUES : CODEC_FRAME_ENDED;
}

const struct codec lz4_codec = {"LZ4", lz4_recognizes, create, destroy, step};
