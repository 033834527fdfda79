#include <isa-l/igzip_lib.h>

#include "input/stream/codec.h"

static void start_member(struct inflate_state *z)
{
    isal_inflate_init(z);
    z->crc_flag = ISAL_GZIP;
}

static void *create(struct error *err)
{
    (void)err;
    struct inflate_state *z = mem_alloc(1, sizeof *z);
    start_member(z);
    return z;
}

static enum codec_result step(void *state, struct codec_buffers *buffers, struct error *err)
{
    struct inflate_state *z = state;
    z->next_in = (uint8_t *)buffers->in;
    z->avail_in = (uint32_t)(buffers->in_end - buffers->in);
    z->next_out = buffers->out;
    z->avail_out = (uint32_t)(buffers->out_end - buffers->out);
    const int code = isal_inflate(z);
    buffers->in = z->next_in;
    buffers->out = z->next_out;
    if (code < 0) {
        const bool in_header = code == ISAL_INVALID_WRAPPER || code == ISAL_UNSUPPORTED_METHOD;
        error_set(err, "%s",
                  code == ISAL_INCORRECT_CHECKSUM ? "incorrect data check"
                  : in_header                     ? "invalid header"
                                                  : "invalid deflate block");
        return CODEC_FAILED;
    }
    if (z->block_state != ISAL_BLOCK_FINISH)
        return CODEC_CONTINUES;
    start_member(z);
    return CODEC_FRAME_ENDED;
}

const struct codec gzip_codec = {"gzip", gzip_recognizes, create, free, step};
