/* What every file needs: fixed-width types, a few macros, and allocation that cannot fail. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b)                                                                                 \
    ({                                                                                             \
        const __typeof__(a) swapped_ = (a);                                                        \
        (a) = (b);                                                                                 \
        (b) = swapped_;                                                                            \
        (void)0;                                                                                   \
    })
/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Calls `function(&variable)` when the variable leaves its scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(free_pointee)

/* "No such index", in any table of 32-bit indices. */
#define NO_INDEX UINT32_MAX

enum exit_status { EXIT_DONE = 0, EXIT_TRIPPED = 1, EXIT_ERROR = 2, EXIT_UNSURE = 3 };

/* A run of items in some flat array. */
struct span {
    uint32_t first, count;
};

/* The one out-of-memory policy: a line on standard error, and EXIT_ERROR. */
_Noreturn void out_of_memory(void);

/* These check `count * size` for overflow and never return NULL. */
void *mem_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *mem_zeroed(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *mem_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *mem_strdup(const char *text) __attribute__((malloc, returns_nonnull));
char *mem_printf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* `count` indices, each NO_INDEX. */
uint32_t *new_index_map(size_t count) __attribute__((malloc, returns_nonnull));

/* Where the C library lacks this, util/os/memrchr.c supplies it. */
void *memrchr(const void *bytes, int byte, size_t size); /* NOLINT(readability-*) */

static inline void free_pointee(void *pointer)
{
    free(*(void **)pointer);
}

/* The empty statement keeps GCC from removing, as idle, a call that does nothing but prefetch. */
static ALWAYS_INLINE void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* The absolute value, which is also right for INT64_MIN. */
static inline uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* For the few sums that a profile's total does not bound, such as one of means. */
static inline int64_t add_clamped(int64_t a, int64_t b)
{
    int64_t sum;
    return !__builtin_add_overflow(a, b, &sum) ? sum : a < 0 ? -INT64_MAX : INT64_MAX;
}

static inline uint64_t load_le64(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

static inline uint32_t load_le32(const void *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(word) : word;
}
