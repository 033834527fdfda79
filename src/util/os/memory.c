#include "util/base.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "config.h"
#include "util/os/memory.h"
#include "util/os/tempfile.h"

#ifdef HAVE_MALLOPT
#include <malloc.h>
#endif

static void (*act_before_exit)(void);

void before_out_of_memory(void (*last_act)(void))
{
    act_before_exit = last_act;
}

void out_of_memory(void)
{
    /* Threads often run out together. The first speaks for all, and ends the process. */
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_ending))
        pause();
    if (act_before_exit)
        act_before_exit();
    fputs("cprof: out of memory\n", stderr);
    tempfile_remove_all();
    /* Other threads may still be running, so exit handlers must not. */
    _exit(EXIT_ERROR);
}

void mem_check_room(void)
{
    enum { ROOM = 8 << 20 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    void *room = mmap(NULL, ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        out_of_memory();
    munmap(room, ROOM);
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
    /*
     * Not calloc(): a fresh page that is read before it is written faults twice, and the second
     * fault interrupts every other thread.
     */
    return memset(mem_alloc(count, size), 0, count * size);
}

void mem_tune(void)
{
#ifdef HAVE_MALLOPT
    /* A fresh page costs a fault, so freed memory is kept, and only large blocks are mapped. */
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 512 << 10);
#endif
}

void *mem_resize(void *block, size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size))
        out_of_memory();
    return checked(realloc(block, MAX(size, 1)));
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
