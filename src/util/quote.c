#include "util/quote.h"

#include <ctype.h>

#include "util/text.h"

/* A dot matches itself, among other things. */
static bool is_operator(char c)
{
    return c && strchr("\\+*?()|[]{}^$", c);
}

/* Whether the first operator starts a Go receiver, "(*". That is not RE2, so it is a literal. */
static bool is_taken_literally(struct str name)
{
    for (size_t at = 0; at < name.len; at++)
        if (strchr(" \t|,$", name.ptr[at]))
            return false;
    size_t first = 0;
    while (first < name.len && !is_operator(name.ptr[first]))
        first++;
    return str_starts_with(str_drop(name, first), STR("(*")) &&
           printable_length(name) == name.len && !strchr("->'\"", name.ptr[0]);
}

void pattern_quote(struct str name, struct out *out)
{
    if (is_taken_literally(name))
        out_str(out, name);
    else
        pattern_escape(name, out);
}

void pattern_escape(struct str name, struct out *out)
{
    for (bool first = true; name.len; first = false) {
        const char c = name.ptr[0];
        const size_t length = MAX(utf8_sequence_length(name), 1);
        const bool printable = printable_length(str_take(name, length)) == length;
        if (c == ' ')
            out_puts(out, "\\s");
        else if (isascii(c) && (!printable || strchr("\t,|", c)))
            out_printf(out, "\\x%02x", c); /* these would end the word, or split it */
        else if (!printable)
            out_char(out, '.');
        else if (is_operator(c) || (first && strchr("->'\"", c)))
            out_printf(out, "\\%c", c);
        else
            out_str(out, str_take(name, length));
        name = str_drop(name, length);
    }
}

char *pattern_unquote(struct str pattern)
{
    AUTO_OUT struct out text = {0};
    for (size_t at = 0; at < pattern.len; at++) {
        char c = pattern.ptr[at];
        if (c == '\\' && at + 1 < pattern.len) {
            c = pattern.ptr[++at];
            if (c == 's') {
                c = ' ';
            } else if (c == 'x' && at + 2 < pattern.len) {
                c = (char)strtol((char[]){pattern.ptr[at + 1], pattern.ptr[at + 2], 0}, NULL, 16);
                at += 2;
            }
        }
        out_char(&text, c);
    }
    return str_dup(out_contents(&text));
}
