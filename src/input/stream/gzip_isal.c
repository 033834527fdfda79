#include <isa-l/igzip_lib.h>

#include "input/stream/codec.h"

/* isal_inflate() forgets a header that comes in pieces, so the header is read apart. */
struct member {
    struct inflate_state z;
    struct isal_gzip_header header;
    bool in_header;
};

static void start_member(struct member *m)
{
    isal_inflate_init(&m->z);
    isal_gzip_header_init(&m->header);
    m->z.crc_flag = ISAL_GZIP_NO_HDR_VER;
    m->in_header = true;
}

static void *create(struct error *err)
{
    (void)err;
    struct member *m = mem_alloc(1, sizeof *m);
    start_member(m);
    return m;
}

static enum codec_result step(void *state, struct codec_buffers *buffers, struct error *err)
{
    struct member *m = state;
    struct inflate_state *z = &m->z;
    z->next_in = (uint8_t *)buffers->in;
    z->avail_in = (uint32_t)(buffers->in_end - buffers->in);
    z->next_out = buffers->out;
    z->avail_out = (uint32_t)(buffers->out_end - buffers->out);
    const int code = m->in_header ? isal_read_gzip_header(z, &m->header) : isal_inflate(z);
    m->in_header &= code != ISAL_DECOMP_OK;
    buffers->in = z->next_in;
    buffers->out = z->next_out;
    if (code < 0) {
        error_set(err, "%s",
                  code == ISAL_INCORRECT_CHECKSUM ? "incorrect data check"
                  : m->in_header                  ? "invalid header"
                                                  : "invalid deflate block");
        return CODEC_FAILED;
    }
    if (z->block_state != ISAL_BLOCK_FINISH)
        return CODEC_CONTINUES;
    start_member(m);
    return CODEC_FRAME_ENDED;
}

const struct codec gzip_codec = {"gzip", gzip_recognizes, create, free, step};
