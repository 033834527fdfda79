/* What the C library's allocator can be told about large amounts of memory. Only glibc's listens.
 */
#pragma once

#include "util/base.h"

/* Changes malloc's settings for the whole process. Call it once. */
void heap_use_huge_pages(void);
/* As realloc(), for a size above 0. */
void *heap_resize(void *block, size_t size);
