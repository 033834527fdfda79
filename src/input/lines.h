/* What the text formats share: reading lines as people save them, and taking a line apart. */
#pragma once

#include "input/stream.h"

struct lines {
    struct stream *stream;
    struct str line; /* without trailing white space; valid until the next is read */
    uint64_t number;
    bool unread; /* set this to be given the same line again */
};

/* False at the end. A line above the size limit fails the stream. */
bool lines_next(struct lines *lines);
/* The next line that is neither blank nor a comment, without its indentation. */
bool lines_next_content(struct lines *lines);

/* Says that the current line is not the `expected` thing, and quotes it. Returns false. */
bool lines_reject(const struct lines *lines, const char *expected, struct error *err);

/* For recognisers: takes lines off `*head` up to one that is not blank, and keeps its indentation.
 */
bool head_next_line(struct str *head, struct str *line);
/* The line that lines_next_content() would give first, and which it takes off `*head`. */
struct str head_next_content(struct str *head);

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

/* The value of a hexadecimal digit, or -1. */
static inline int hex_digit(char c)
{
    const int letter = (c | 0x20) - 'a';
    return is_digit(c) ? c - '0' : letter >= 0 && letter < 6 ? letter + 10 : -1;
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
