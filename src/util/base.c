#include "util/base.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/tempfile.h"

enum { HUGE_BLOCK_SIZE = 4 << 20 };

void out_of_memory(void)
{
    fputs("cprof: out of memory\n", stderr);
    tempfile_remove_all();
    /* Other threads may still be running, so exit handlers must not. */
    _exit(EXIT_ERROR);
}

static void *checked(void *block)
{
    if (!block)
        out_of_memory();
    return block;
}

void *xmalloc(size_t count, size_t size)
{
    return xrealloc(NULL, count, size);
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

/* Page faults are a quarter of the time on a large profile, and a huge page takes one for 512. */
static void prefer_huge_pages(void *block, size_t size)
{
    const size_t page = (size_t)getpagesize(), lead = (uintptr_t)block % page;
    (void)madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
}

void *xrealloc(void *block, size_t count, size_t size)
{
    block = checked(reallocarray(block, MAX(count, 1), MAX(size, 1)));
    if (count * size >= HUGE_BLOCK_SIZE)
        prefer_huge_pages(block, malloc_usable_size(block));
    return block;
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xasprintf(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

uint32_t *new_index_map(size_t count)
{
    return memset(xmalloc(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}
