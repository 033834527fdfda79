#include "util/scan.h"

#include <stdarg.h>

static bool take_decimal(struct str *text, int64_t *value)
{
    size_t length = str_starts_with(*text, STR("-"));
    while (length < text->len && is_digit(text->ptr[length]))
        length++;
    const struct str digits = str_take(*text, length);
    *text = str_drop(*text, length);
    return str_to_int(digits, value);
}

static bool take_hex(struct str *text, uint64_t *value)
{
    str_consume(text, STR("0x"));
    size_t length = 0;
    *value = 0;
    for (int digit; length < text->len && (digit = hex_digit(text->ptr[length])) >= 0; length++) {
        if (*value >> 60)
            return false;
        *value = *value << 4 | (unsigned)digit;
    }
    *text = str_drop(*text, length);
    return length > 0;
}

bool scan(struct str *text, const char *pattern, ...)
{
    va_list targets;
    va_start(targets, pattern);
    struct str rest = *text;
    bool ok = true;
    for (; ok && *pattern; pattern++) {
        if (*pattern != ' ' && *pattern != '%') {
            ok = str_consume(&rest, (struct str){pattern, 1});
            continue;
        }
        rest = skip_blanks(rest);
        if (*pattern == ' ')
            continue;
        const char kind = *++pattern;
        if (kind == 'd')
            ok = take_decimal(&rest, va_arg(targets, int64_t *));
        else if (kind == 'x')
            ok = take_hex(&rest, va_arg(targets, uint64_t *));
        else
            ok = (*va_arg(targets, struct str *) = take_word(&rest)).len > 0;
    }
    va_end(targets);
    if (ok)
        *text = rest;
    return ok;
}

bool split_file_line(struct str text, struct str *file, int64_t *line)
{
    const char *colon = memrchr(text.ptr, ':', text.len);
    if (!colon || !str_to_int(str_between(colon + 1, str_end(text)), line))
        return false;
    *file = str_between(text.ptr, colon);
    return true;
}
