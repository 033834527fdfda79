#include "util/base.h"

#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/os/memory.h"
#include "util/os/tempfile.h"

enum { HUGE_PAGE_SIZE = 2 << 20, HUGE_HEAP_SIZE = 16 << 20 };

static void (*act_before_exit)(void);

void before_out_of_memory(void (*last_act)(void))
{
    act_before_exit = last_act;
}

void out_of_memory(void)
{
    if (act_before_exit)
        act_before_exit();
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
static bool tuning_allowed;

static bool prefer_huge_pages(void *block, size_t size)
{
    const size_t lead = (uintptr_t)block % (size_t)getpagesize();
    return madvise((char *)block - lead, lead + size, MADV_HUGEPAGE) == 0;
}

static void try_huge_pages(void)
{
#ifdef M_TOP_PAD
    mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, 2 * HUGE_HEAP_SIZE);
    char *const heap = malloc(HUGE_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE);
    use_huge_pages = heap && prefer_huge_pages(heap, HUGE_HEAP_SIZE);
    free(heap);
#endif
}

void mem_allow_tuning(void)
{
    tuning_allowed = true;
}

void mem_expect_much(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (tuning_allowed)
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
    prefer_huge_pages(aligned, rounded);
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
