/* Taking a line of text apart. */
#pragma once

#include "util/str.h"

/*
 * Matches the start of `*text`, and removes it if all of the pattern matches. A space in the
 * pattern stands for any number of blanks, and blanks may precede each of these:
 *
 *     %d  a decimal number, into an int64_t
 *     %x  a hexadecimal number, with or without 0x, into a uint64_t
 *     %w  a word, into a struct str
 */
bool scan(struct str *text, const char *pattern, ...);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* One more than the value of each hexadecimal digit, and 0 for any other byte. */
extern const uint8_t hex_digit_ranks[256];

/* The value of a hexadecimal digit, or -1. */
static inline int hex_digit(char c)
{
    return hex_digit_ranks[(uint8_t)c] - 1;
}

/* Takes a hexadecimal number, with or without 0x, off `*text`. False if it has none that fits. */
static inline bool take_hex(struct str *text, uint64_t *value)
{
    struct str digits = *text;
    str_consume(&digits, STR("0x"));
    size_t length = 0;
    uint64_t sum = 0;
    for (int digit; length < digits.len && (digit = hex_digit(digits.ptr[length])) >= 0; length++)
        sum = sum << 4 | (unsigned)digit;
    for (size_t excess = 0; unlikely(excess + 16 < length); excess++)
        if (digits.ptr[excess] != '0')
            return false;
    if (!length)
        return false;
    *value = sum;
    *text = str_drop(digits, length);
    return true;
}

static inline struct str skip_blanks(struct str text)
{
    while (text.len && is_blank(*text.ptr))
        text.ptr++, text.len--;
    return text;
}

static inline struct str trim_end(struct str text)
{
    while (text.len && (is_blank(text.ptr[text.len - 1]) || text.ptr[text.len - 1] == '\r'))
        text.len--;
    return text;
}

static inline struct str skip_bom(struct str text)
{
    str_consume(&text, STR("\uFEFF"));
    return text;
}

/* Takes the first or the last word off `*text`. It is empty if there is none. */
static inline struct str take_word(struct str *text)
{
    const struct str rest = skip_blanks(*text);
    size_t length = 0;
    while (length < rest.len && !is_blank(rest.ptr[length]))
        length++;
    *text = str_drop(rest, length);
    return str_take(rest, length);
}

static inline struct str take_last_word(struct str *text)
{
    const struct str rest = trim_end(*text);
    size_t start = rest.len;
    while (start && !is_blank(rest.ptr[start - 1]))
        start--;
    *text = trim_end(str_take(rest, start));
    return str_drop(rest, start);
}

/* Splits "file:line" at its last colon. */
bool split_file_line(struct str text, struct str *file, int64_t *line);
