#include "util/scan.h"

#include <stdarg.h>

/* clang-format off */
const uint8_t hex_digit_ranks[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
    ['A'] = 11, 12, 13, 14, 15, 16,
    ['a'] = 11, 12, 13, 14, 15, 16,
};
/* clang-format on */

static bool take_decimal(struct str *text, int64_t *value)
{
    size_t length = str_starts_with(*text, STR("-"));
    while (length < text->len && is_digit(text->ptr[length]))
        length++;
    const struct str digits = str_take(*text, length);
    *text = str_drop(*text, length);
    return str_to_int(digits, value);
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
