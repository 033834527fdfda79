#include "util/base.h"

#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/tempfile.h"

enum { HUGE_PAGE_SIZE = 2 << 20, HUGE_HEAP_SIZE = 16 << 20 };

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

void *mem_alloc(size_t count, size_t size)
{
    return mem_resize(NULL, count, size);
}

void *mem_zeroed(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

/*
 * Page faults would be a quarter of the time on a large profile, and a huge page takes one fault
 * for 512. Small blocks share a heap of huge pages; large ones are aligned to get their own.
 */
static void prefer_huge_pages(void *block, size_t size)
{
    const size_t lead = (uintptr_t)block % (size_t)getpagesize();
    (void)madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
}

static void grow_heap(void)
{
#ifdef M_TOP_PAD
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE);
    mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP_SIZE);
    mallopt(M_TOP_PAD, HUGE_HEAP_SIZE);
    char *const start = sbrk(0);
    void *volatile block = malloc(HUGE_PAGE_SIZE / 2); /* more than the heap has free */
    prefer_huge_pages(start, (size_t)((char *)sbrk(0) - start));
    free(block);
    mallopt(M_TOP_PAD, HUGE_PAGE_SIZE / 16);
#endif
}

void mem_expect_much(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, grow_heap);
}

void *mem_resize(void *block, size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size) || size > PTRDIFF_MAX)
        out_of_memory();
    if (likely(size < HUGE_PAGE_SIZE))
        return checked(realloc(block, MAX(size, 1)));
    /* realloc() moves a block that is already large without copying it. */
    const size_t old_size = block ? malloc_usable_size(block) : 0;
    const size_t rounded = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    const bool was_small = old_size < HUGE_PAGE_SIZE;
    void *large =
        checked(was_small ? aligned_alloc(HUGE_PAGE_SIZE, rounded) : realloc(block, size));
    prefer_huge_pages(large, malloc_usable_size(large));
    if (was_small && block) {
        memcpy(large, block, old_size);
        free(block);
    }
    return large;
}

char *mem_strdup(const char *text)
{
    return checked(strdup(text));
}

char *mem_printf(const char *format, ...)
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
    return memset(mem_alloc(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}
