#include "util/base.h"

#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "util/tempfile.h"

enum { HUGE_PAGE_SIZE = 2 << 20, HUGE_HEAP_SIZE = 16 << 20, SLOW_FAULT_NANOS = 500000 };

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
 * Page faults are a fifth of the time on a large profile, and a huge page takes one fault for 512.
 * So small blocks share a heap of huge pages, and middling ones are aligned to get their own. The
 * largest gain nothing: they fill while another core inflates.
 */
static atomic_bool use_huge_pages;

static bool advise(void *block, size_t size, int advice)
{
    const size_t lead = (uintptr_t)block % (size_t)getpagesize();
    return madvise((char *)block - lead, lead + size, advice) == 0;
}

/* A virtual machine that returns idle memory to its host makes huge pages the dearer kind. */
static bool first_touch_is_quick(volatile char *page)
{
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    *page = 0;
    clock_gettime(CLOCK_MONOTONIC, &after);
    return (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec <
           SLOW_FAULT_NANOS;
}

static void try_huge_pages(void)
{
#ifdef M_TOP_PAD
    mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, 2 * HUGE_HEAP_SIZE);
    char *const heap = malloc(HUGE_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE);
    if (heap && advise(heap, HUGE_HEAP_SIZE, MADV_HUGEPAGE)) {
        use_huge_pages = first_touch_is_quick(heap + HUGE_PAGE_SIZE);
        if (!use_huge_pages)
            advise(heap, HUGE_HEAP_SIZE, MADV_NOHUGEPAGE);
    }
    free(heap);
#endif
}

void mem_expect_much(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, try_huge_pages);
}

void *mem_resize(void *block, size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size))
        out_of_memory();
    if (likely(size < HUGE_PAGE_SIZE) || size > HUGE_HEAP_SIZE || !use_huge_pages)
        return checked(realloc(block, MAX(size, 1)));
    const size_t rounded = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    void *aligned = checked(aligned_alloc(HUGE_PAGE_SIZE, rounded));
    advise(aligned, rounded, MADV_HUGEPAGE);
    if (block) {
        const size_t old_size = malloc_usable_size(block);
        memcpy(aligned, block, MIN(old_size, size));
        free(block);
    }
    return aligned;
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
