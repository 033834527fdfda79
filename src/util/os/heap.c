#include "util/os/heap.h"

#include "config.h"

#ifdef HAVE_MALLOPT

#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/os/clock.h"

enum {
    HUGE_PAGE_SIZE = 2 << 20,
    HUGE_HEAP_SIZE = 10 << 20,
    LARGEST_HUGE_BLOCK = 16 << 20,
    /* The kernel keeps one or two at hand, so fewer would not tell how the rest will come. */
    PAGES_TRIED_FIRST = 3,
    /* About twice what the same memory costs in small pages. */
    SLOW_PAGE_NANOS = 1500000,
};

/*
 * Page faults are a quarter of the time on a large profile, and a huge page takes one fault for
 * 512. So small blocks share a heap of huge pages, and middling ones are aligned to get their own.
 * The largest would need more huge pages than are likely to come quickly.
 */
static atomic_bool use_huge_pages;

static bool advise(char *block, size_t size, int advice)
{
    const size_t lead = (uintptr_t)block % (size_t)getpagesize();
    return madvise(block - lead, lead + size, advice) == 0;
}

/*
 * A virtual machine may hand idle huge pages back to its host. Getting one again then costs six
 * times as much as small pages do, and that is how a command typed after a pause finds them. So the
 * first `tried` pages of a new block are timed, and a slow one ends the use of huge pages.
 */
static bool try_huge_pages(char *block, size_t size, int tried)
{
    if (!advise(block, size, MADV_HUGEPAGE))
        return false;
    volatile char *page = block + -(uintptr_t)block % HUGE_PAGE_SIZE;
    for (; tried > 0; tried--, page += HUGE_PAGE_SIZE) {
        const int64_t start = clock_nanos(CLOCK_THREAD_CPUTIME_ID);
        *page = 0;
        if (clock_nanos(CLOCK_THREAD_CPUTIME_ID) - start > SLOW_PAGE_NANOS) {
            advise(block, size, MADV_NOHUGEPAGE);
            return false;
        }
    }
    return true;
}

void heap_use_huge_pages(void)
{
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_HUGE_BLOCK);
    mallopt(M_MMAP_THRESHOLD, 2 * HUGE_HEAP_SIZE);
    char *const heap = malloc(HUGE_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE / 2);
    use_huge_pages = heap && try_huge_pages(heap, HUGE_HEAP_SIZE, PAGES_TRIED_FIRST);
    free(heap);
}

void *heap_resize(void *block, size_t size)
{
    if (likely(size < HUGE_PAGE_SIZE) || size > LARGEST_HUGE_BLOCK || !use_huge_pages)
        return realloc(block, size);
    const size_t rounded = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    char *aligned = aligned_alloc(HUGE_PAGE_SIZE, rounded);
    if (!aligned)
        return NULL;
    if (!try_huge_pages(aligned, rounded, 1))
        use_huge_pages = false;
    if (block) {
        const size_t old_size = malloc_usable_size(block);
        memcpy(aligned, block, MIN(old_size, size));
        free(block);
    }
    return aligned;
}

#else

void heap_use_huge_pages(void)
{
}

void *heap_resize(void *block, size_t size)
{
    return realloc(block, size);
}

#endif
