#include "util/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util/tempfile.h"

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

void *xrealloc(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, MAX(count, 1), MAX(size, 1)));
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
