#include "util/out.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { STREAM_BUFFER_SIZE = 64 << 10 };

void out_init_fd(struct out *out, int fd)
{
    *out = (struct out){.streaming = true, .fd = fd};
}

void out_deinit(struct out *out)
{
    free(out->data);
    *out = (struct out){0};
}

static void drain(struct out *out)
{
    for (size_t done = 0; done < out->len && !out->write_errno;) {
        const ssize_t written = write(out->fd, out->data + done, out->len - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            out->write_errno = errno;
    }
    out->len = 0;
}

bool out_flush(struct out *out, struct error *err)
{
    if (out->streaming)
        drain(out);
    /* A reader that has left, as `head` does, has all that it wanted. */
    if (out->write_errno && out->write_errno != EPIPE)
        return fail(err, "cannot write: %s", strerror(out->write_errno));
    return true;
}

void out_make_room(struct out *out, size_t size)
{
    if (out->streaming)
        drain(out);
    if (out->cap - out->len > size)
        return;
    const size_t least = out->streaming ? STREAM_BUFFER_SIZE : 256;
    out->cap = MAX(MAX(out->len + size + 1, out->cap * 2), least);
    out->data = mem_resize(out->data, out->cap, 1);
}

void out_vprintf(struct out *out, const char *format, va_list args)
{
    for (size_t size = 128;;) {
        char *room = out_extend(out, size);
        out->len -= size;
        va_list copy;
        va_copy(copy, args);
        const int length = vsnprintf(room, size + 1, format, copy);
        va_end(copy);
        if (length < 0)
            out_of_memory();
        if ((size_t)length <= size) {
            out->len += (size_t)length;
            return;
        }
        size = (size_t)length;
    }
}

void out_printf(struct out *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    out_vprintf(out, format, args);
    va_end(args);
}

static void out_decimal(struct out *out, bool negative, uint64_t size, size_t width)
{
    char digits[DECIMAL_MAX + 1], *const end = digits + sizeof digits;
    char *first = format_decimal(end, size);
    if (negative)
        *--first = '-';
    out_pad(out, (size_t)(end - first), width);
    out_str(out, str_between(first, end));
}

void out_int(struct out *out, int64_t value, size_t width)
{
    out_decimal(out, value < 0, magnitude(value), width);
}

void out_uint(struct out *out, uint64_t value, size_t width)
{
    out_decimal(out, false, value, width);
}

void out_hex(struct out *out, uint64_t value, size_t width)
{
    const size_t digits = (size_t)(67 - __builtin_clzll(value | 1)) / 4;
    const size_t size = MAX(digits, width);
    char *text = out_extend(out, size);
    for (size_t i = size; i-- > 0; value >>= 4)
        text[i] = "0123456789abcdef"[value & 15];
}

struct str out_contents(struct out *out)
{
    *out_extend(out, 0) = '\0';
    return (struct str){out->data, out->len};
}
