#define ZLIB_CONST
#include <zlib.h>

#include "input/stream/codec.h"

static void *create(struct error *err)
{
    (void)err;
    z_stream *z = mem_zeroed(1, sizeof *z);
    if (inflateInit2(z, MAX_WBITS + 16) != Z_OK)
        out_of_memory();
    return z;
}

static void destroy(void *z)
{
    inflateEnd(z);
    free(z);
}

static enum codec_result step(void *state, struct codec_buffers *buffers, struct error *err)
{
    z_stream *z = state;
    z->next_in = buffers->in;
    z->avail_in = (uInt)(buffers->in_end - buffers->in);
    z->next_out = buffers->out;
    z->avail_out = (uInt)(buffers->out_end - buffers->out);
    const int code = inflate(z, Z_NO_FLUSH);
    buffers->in = z->next_in;
    buffers->out = z->next_out;
    if (code == Z_OK || code == Z_BUF_ERROR)
        return CODEC_CONTINUES;
    if (code == Z_MEM_ERROR)
        out_of_memory();
    if (code == Z_STREAM_END && inflateReset(z) == Z_OK)
        return CODEC_FRAME_ENDED;
    error_set(err, "%s", z->msg ? z->msg : zError(code));
    return CODEC_FAILED;
}

const struct codec gzip_codec = {"gzip", gzip_recognizes, create, destroy, step};
