#include "util/os/heap.h"

#include "config.h"

#ifdef HAVE_MALLOPT

#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_SIZE = 2 << 20, HUGE_HEAP_SIZE = 16 << 20 };

/*
 * Page faults are a fifth of the time on a large profile, and a huge page takes one fault for 512.
 * So small blocks share a heap of huge pages, and middling ones are aligned to get their own. The
 * largest gain nothing: they fill while another core inflates.
 */
static atomic_bool use_huge_pages;

static bool prefer_huge_pages(void *block, size_t size)
{
    const size_t lead = (uintptr_t)block % (size_t)getpagesize();
    return madvise((char *)block - lead, lead + size, MADV_HUGEPAGE) == 0;
}

void heap_use_huge_pages(void)
{
    mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, 2 * HUGE_HEAP_SIZE);
    char *const heap = malloc(HUGE_HEAP_SIZE);
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE);
    use_huge_pages = heap && prefer_huge_pages(heap, HUGE_HEAP_SIZE);
    free(heap);
}

void *heap_resize(void *block, size_t size)
{
    if (likely(size < HUGE_PAGE_SIZE) || size > HUGE_HEAP_SIZE || !use_huge_pages)
        return realloc(block, size);
    const size_t rounded = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    void *aligned = aligned_alloc(HUGE_PAGE_SIZE, rounded);
    if (!aligned)
        return NULL;
    prefer_huge_pages(aligned, rounded);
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
