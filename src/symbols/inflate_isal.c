#include <isa-l/igzip_lib.h>

#include "symbols/inflate.h"

bool inflate_exactly(struct str packed, void *bytes, uint32_t size)
{
    AUTO_FREE struct inflate_state *z = xmalloc(1, sizeof *z);
    isal_inflate_init(z);
    z->crc_flag = ISAL_ZLIB;
    z->next_in = (uint8_t *)packed.ptr;
    z->avail_in = (uint32_t)MIN(packed.len, UINT32_MAX);
    z->next_out = bytes;
    z->avail_out = size;
    return isal_inflate_stateless(z) == ISAL_DECOMP_OK && z->total_out == size;
}
