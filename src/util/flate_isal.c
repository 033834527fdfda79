#include <isa-l/igzip_lib.h>

#include "util/flate.h"

void deflate_piece(struct str input, bool last, struct out *out)
{
    /* isal_deflate_stateless_init() leaves the size of the window as it finds it. */
    AUTO_FREE struct isal_zstream *z = mem_zeroed(1, sizeof *z);
    AUTO_FREE uint8_t *workspace = mem_alloc(ISAL_DEF_LVL2_DEFAULT, 1);
    isal_deflate_stateless_init(z);
    z->level = 2;
    z->level_buf = workspace;
    z->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    z->flush = last ? NO_FLUSH : FULL_FLUSH;
    z->end_of_stream = last;
    z->next_in = (uint8_t *)input.ptr;
    z->avail_in = (uint32_t)input.len;
    /* At worst the input is stored, with a few bytes for each block. */
    z->avail_out = z->avail_in + z->avail_in / 1024 + ISAL_DEF_MAX_HDR_SIZE;
    z->next_out = (uint8_t *)out_extend(out, z->avail_out);
    if (isal_deflate_stateless(z) != COMP_OK)
        abort();
    out->len -= z->avail_out;
}

bool inflate_exactly(struct str packed, void *bytes, uint32_t size)
{
    AUTO_FREE struct inflate_state *z = mem_alloc(1, sizeof *z);
    isal_inflate_init(z);
    z->crc_flag = ISAL_ZLIB;
    z->next_in = (uint8_t *)packed.ptr;
    z->avail_in = (uint32_t)MIN(packed.len, UINT32_MAX);
    z->next_out = bytes;
    z->avail_out = size;
    return isal_inflate_stateless(z) == ISAL_DECOMP_OK && z->total_out == size;
}
