#include <zstd.h>
#include <zstd_errors.h>

#include "input/stream/codec.h"
#include "util/os/dynlib.h"

#define ZSTD_FUNCTIONS(F)                                                                          \
    F(ZSTD_createDCtx)                                                                             \
    F(ZSTD_freeDCtx)                                                                               \
    F(ZSTD_dParam_getBounds)                                                                       \
    F(ZSTD_DCtx_setParameter)                                                                      \
    F(ZSTD_decompressStream)                                                                       \
    F(ZSTD_isError)                                                                                \
    F(ZSTD_getErrorCode)                                                                           \
    F(ZSTD_getErrorName)
DYNLIB(zstd, "libzstd.so.1", "libzstd1", ZSTD_FUNCTIONS);

static void *create(struct error *err)
{
    if (!zstd_load(err))
        return NULL;
    ZSTD_DCtx *context = zstd.ZSTD_createDCtx();
    if (!context)
        out_of_memory();
    /* "zstd --long" asks for a window of up to 2 GiB, of which only what is filled takes memory. */
    zstd.ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                                zstd.ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return context;
}

static void destroy(void *context)
{
    zstd.ZSTD_freeDCtx(context);
}

static enum codec_result step(void *context, struct codec_buffers *buffers, struct error *err)
{
    ZSTD_inBuffer in = {buffers->in, (size_t)(buffers->in_end - buffers->in), 0};
    ZSTD_outBuffer out = {buffers->out, (size_t)(buffers->out_end - buffers->out), 0};
    const size_t code = zstd.ZSTD_decompressStream(context, &out, &in);
    buffers->in += in.pos;
    buffers->out += out.pos;
    if (!zstd.ZSTD_isError(code))
        return code ? CODEC_CONTINUES : CODEC_FRAME_ENDED;
    if (zstd.ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        out_of_memory();
    error_set(err, "%s", zstd.ZSTD_getErrorName(code));
    return CODEC_FAILED;
}

const struct codec zstd_codec = {"zstd", zstd_recognizes, create, destroy, step};
