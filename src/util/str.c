#include "util/str.h"

#include <ctype.h>

int str_compare(struct str a, struct str b)
{
    const int order = memcmp(a.ptr, b.ptr, MIN(a.len, b.len));
    return order ? order : COMPARE(a.len, b.len);
}

struct str str_trim(struct str s)
{
    while (s.len && isspace((unsigned char)s.ptr[0]))
        s = str_drop(s, 1);
    while (s.len && isspace((unsigned char)s.ptr[s.len - 1]))
        s.len--;
    return s;
}

char *str_dup(struct str s)
{
    char *copy = memcpy(mem_alloc(s.len + 1, 1), s.ptr, s.len);
    copy[s.len] = '\0';
    return copy;
}

char *str_to_hex(struct str bytes)
{
    char *const hex = mem_zeroed(bytes.len + 1, 2);
    for (size_t i = 0; i < 2 * bytes.len; i++)
        hex[i] = "0123456789abcdef"[(uint8_t)bytes.ptr[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    return hex;
}

bool str_cut(struct str s, char separator, struct str *before, struct str *after)
{
    const char *at = memchr(s.ptr, separator, s.len);
    *before = at ? str_between(s.ptr, at) : s;
    *after = str_drop(s, before->len + 1);
    return at != NULL;
}

bool str_next_field(struct str *rest, char separator, struct str *field)
{
    if (!rest->ptr)
        return false;
    if (!str_cut(*rest, separator, field, rest))
        rest->ptr = NULL;
    return true;
}

bool str_to_int(struct str s, int64_t *value)
{
    const bool negative = str_consume(&s, STR("-"));
    if (!negative)
        str_consume(&s, STR("+"));
    int64_t sum = 0;
    for (size_t i = 0; i < s.len; i++) {
        const int digit = s.ptr[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, negative ? -digit : digit, &sum))
            return false;
    }
    *value = sum;
    return s.len > 0;
}

size_t utf8_sequence_length(struct str s)
{
    const uint8_t *bytes = (const uint8_t *)s.ptr;
    const uint8_t lead = bytes[0];
    if (lead < 0x80)
        return 1;
    const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || s.len < length)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and what is past U+10FFFF. */
    const uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    const uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < low || bytes[1] > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

size_t utf8_length(struct str s)
{
    size_t count = 0;
    for (; s.len; count++) {
        const size_t length = utf8_sequence_length(s);
        s = str_drop(s, MAX(length, 1));
    }
    return count;
}
