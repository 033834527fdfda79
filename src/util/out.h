/*
 * An output buffer. All zeros collects in memory; out_init_fd() streams to a descriptor. Writes
 * do not fail one by one: the first failure is kept for out_flush() to report.
 */
#pragma once

#include <stdarg.h>

#include "util/error.h"
#include "util/str.h"

struct out {
    char *data;
    size_t len, cap;
    bool streaming;
    int fd;
    int write_errno;
    bool color;       /* whether out_style_begin() does anything */
    unsigned columns; /* the width of the terminal that will show the text, or 0 */
};

#define AUTO_OUT CLEANUP(out_deinit)

/* The descriptor stays the caller's to close. */
void out_init_fd(struct out *out, int fd);
/* Discards what was not flushed. */
void out_deinit(struct out *out);
MUST_CHECK bool out_flush(struct out *out, struct error *err);

void out_make_room(struct out *out, size_t size);

/* Appends `size` bytes for the caller to fill. */
static inline char *out_extend(struct out *out, size_t size)
{
    if (unlikely(out->cap - out->len <= size))
        out_make_room(out, size);
    out->len += size;
    return out->data + out->len - size;
}

static inline void out_write(struct out *out, const void *bytes, size_t size)
{
    memcpy(out_extend(out, size), bytes, size);
}

/* These write their argument as it is. Text from a profile goes through an escaper instead. */
static inline void out_str(struct out *out, struct str text)
{
    out_write(out, text.ptr, text.len);
}

static inline void out_puts(struct out *out, const char *text)
{
    out_write(out, text, strlen(text));
}

static inline void out_char(struct out *out, char c)
{
    *out_extend(out, 1) = c;
}

static inline void out_repeat(struct out *out, char c, size_t count)
{
    memset(out_extend(out, count), c, count);
}

/* The spaces that bring something `used` columns wide up to `width`. */
static inline void out_pad(struct out *out, size_t used, size_t width)
{
    out_repeat(out, ' ', used < width ? width - used : 0);
}

void out_printf(struct out *out, const char *format, ...) PRINTF_LIKE(2);
void out_vprintf(struct out *out, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));
/* As "%*lld", "%*llu" and "%0*llx", several times faster. */
void out_int(struct out *out, int64_t value, size_t width);
void out_uint(struct out *out, uint64_t value, size_t width);
void out_hex(struct out *out, uint64_t value, size_t width);

/* What a memory buffer holds, NUL-terminated, until the next write. */
struct str out_contents(struct out *out);

static inline void out_clear(struct out *out)
{
    out->len = 0;
}

enum { DECIMAL_MAX = 20 };

/* Writes digits backwards from `end`, at most DECIMAL_MAX of them, and returns the first. */
static inline char *format_decimal(char *end, uint64_t value)
{
    do
        *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}
