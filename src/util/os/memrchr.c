#include "config.h"
#include "util/base.h"

#ifndef HAVE_MEMRCHR
void *memrchr(const void *bytes, int byte, size_t size)
{
    while (size--)
        if (((const uint8_t *)bytes)[size] == (uint8_t)byte)
            return (uint8_t *)bytes + size;
    return NULL;
}
#endif
