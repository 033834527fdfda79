/* A borrowed run of bytes. Names in a profile may hold any byte, NUL included. */
#pragma once

#include "util/base.h"

struct str {
    const char *ptr;
    size_t len;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
/* The arguments for "%.*s" in a message, cut to a length that suits one. */
#define STR_ARG(s) (int)MIN((s).len, 300), (s).ptr

/* NULL is the empty string. */
static inline struct str str_of(const char *text)
{
    return text ? (struct str){text, strlen(text)} : STR("");
}

static inline struct str str_between(const char *first, const char *end)
{
    return (struct str){first, (size_t)(end - first)};
}

static inline const char *str_end(struct str s)
{
    return s.ptr + s.len;
}

/* The first `count` bytes, and all but those. `count` may exceed the length. */
static inline struct str str_take(struct str s, size_t count)
{
    return (struct str){s.ptr, MIN(count, s.len)};
}

static inline struct str str_drop(struct str s, size_t count)
{
    return str_between(s.ptr + MIN(count, s.len), str_end(s));
}

static inline bool str_equal(struct str a, struct str b)
{
    return a.len == b.len && memcmp(a.ptr, b.ptr, a.len) == 0;
}

static inline bool str_is(struct str s, const char *text)
{
    return str_equal(s, str_of(text));
}

static inline bool str_starts_with(struct str s, struct str prefix)
{
    return str_equal(str_take(s, prefix.len), prefix);
}

static inline bool str_ends_with(struct str s, struct str suffix)
{
    return s.len >= suffix.len && str_equal(str_drop(s, s.len - suffix.len), suffix);
}

/* Removes `prefix` if `*s` starts with it. */
static inline bool str_consume(struct str *s, struct str prefix)
{
    const bool found = str_starts_with(*s, prefix);
    if (found)
        *s = str_drop(*s, prefix.len);
    return found;
}

/* The first occurrence, or NULL. */
static inline const char *str_find(struct str s, struct str needle)
{
    return memmem(s.ptr, s.len, needle.ptr, needle.len);
}

int str_compare(struct str a, struct str b);
/* Without ASCII white space at either end. */
struct str str_trim(struct str s);
/* A NUL-terminated copy, which the caller frees. */
char *str_dup(struct str s);
/* Two hexadecimal digits for each byte. The caller frees the text. */
char *str_to_hex(struct str bytes);

/* Splits at the first `separator`. Without one, `before` is all of `s` and the result is false. */
bool str_cut(struct str s, char separator, struct str *before, struct str *after);
/* Takes the next field off `*rest`. False after the last; an empty text has one empty field. */
bool str_next_field(struct str *rest, char separator, struct str *field);
/* The whole of `s` as a decimal integer with an optional sign; false if it is not, or overflows. */
bool str_to_int(struct str s, int64_t *value);

/* The length of the valid UTF-8 sequence that starts `s`, or 0. `s` is not empty. */
size_t utf8_sequence_length(struct str s);
/* The number of code points, an invalid byte counting as one. */
size_t utf8_length(struct str s);
