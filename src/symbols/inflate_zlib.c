#include <zlib.h>

#include "symbols/inflate.h"

bool inflate_exactly(struct str packed, void *bytes, uint32_t size)
{
    uLongf length = size;
    return uncompress(bytes, &length, (const Bytef *)packed.ptr, packed.len) == Z_OK &&
           length == size;
}
