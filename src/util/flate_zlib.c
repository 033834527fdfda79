#define ZLIB_CONST
#include <zlib.h>

#include "util/flate.h"

/* Stacks compress poorly at any level, so a quick one loses little. */
enum { LEVEL = 2 };

void deflate_piece(struct str input, bool last, struct out *out)
{
    z_stream z = {.next_in = (const Bytef *)input.ptr, .avail_in = (uInt)input.len};
    if (deflateInit2(&z, LEVEL, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    /* The bound assumes Z_FINISH; a sync flush needs a few bytes more. */
    z.avail_out = (uInt)deflateBound(&z, input.len) + 16;
    z.next_out = (Bytef *)out_extend(out, z.avail_out);
    deflate(&z, last ? Z_FINISH : Z_SYNC_FLUSH);
    out->len -= z.avail_out;
    deflateEnd(&z);
}

bool inflate_exactly(struct str packed, void *bytes, uint32_t size)
{
    uLongf length = size;
    return uncompress(bytes, &length, (const Bytef *)packed.ptr, packed.len) == Z_OK &&
           length == size;
}
