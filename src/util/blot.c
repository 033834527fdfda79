#include "util/blot.h"

#include <ctype.h>

#include "util/out.h"
#include "util/scan.h"

/* A message as it reads in one way. Byte i of `text` stands for starts[i] up to starts[i + 1]. */
struct reading {
    struct out text;
    index_vec starts;
};

/* A server may change the case of what it quotes, and a form has '+' for a blank. */
static char folded(char c)
{
    return (char)(c == ' ' ? '+' : tolower((unsigned char)c));
}

/* Takes one escape of a URL, of JSON or of HTML. */
static bool take_escape(struct str *text, char *byte)
{
    static const char *const entities[] = {"&&amp;", "<&lt;", ">&gt;", "\"&quot;", "'&apos;"};
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        *byte = entities[i][0];
        if (str_consume(text, str_of(entities[i] + 1)))
            return true;
    }
    struct str rest = *text;
    int64_t code;
    uint64_t hex;
    if (scan(&rest, "&#%d;", &code)) {
        *byte = (char)code;
    } else if (scan(&rest, "&#x%x;", &hex)) {
        *byte = (char)hex;
    } else if ((str_consume(&rest, STR("%")) || str_consume(&rest, STR("\\u00"))) &&
               rest.len >= 2 && hex_digit(rest.ptr[0]) >= 0 && hex_digit(rest.ptr[1]) >= 0) {
        *byte = (char)(hex_digit(rest.ptr[0]) * 16 + hex_digit(rest.ptr[1]));
        rest = str_drop(rest, 2);
    } else if (text->len > 1 && *text->ptr == '\\' && ispunct((unsigned char)text->ptr[1])) {
        *byte = text->ptr[1];
        rest = str_drop(*text, 2);
    } else {
        return false;
    }
    *text = rest;
    return true;
}

static struct reading read_message(struct str message, bool undo_escapes)
{
    struct reading reading = {0};
    for (struct str rest = message; rest.len;) {
        vec_push(&reading.starts, (uint32_t)(rest.ptr - message.ptr));
        char byte;
        if (!undo_escapes || !take_escape(&rest, &byte)) {
            byte = *rest.ptr;
            rest = str_drop(rest, 1);
        }
        out_char(&reading.text, folded(byte));
    }
    vec_push(&reading.starts, (uint32_t)message.len);
    return reading;
}

static bool is_whole_word(struct str text, size_t at, size_t length)
{
    return (!at || !isalnum((unsigned char)text.ptr[at - 1])) &&
           (at + length == text.len || !isalnum((unsigned char)text.ptr[at + length]));
}

/* How many bytes from `at` on are part of the secret, or its start in a quote that is cut off. */
static size_t part_at(struct str text, size_t at, struct str secret)
{
    const size_t length = MIN(secret.len, SHORTEST_PART);
    const struct str rest = str_drop(text, at), part = str_take(rest, length);
    if (part.len == length && str_find(secret, part) &&
        (length >= SHORTEST_SECRET || is_whole_word(text, at, length)))
        return length;
    for (size_t start = length - 1; start > 1; start--)
        if (str_starts_with(rest, str_take(secret, start)) &&
            str_starts_with(str_drop(rest, start), STR("...")))
            return start;
    return 0;
}

static void blot_out_one(char *message, struct reading *reading, const char *secret)
{
    AUTO_OUT struct out wanted = {0};
    for (; *secret; secret++)
        out_char(&wanted, folded(*secret));
    const struct str text = out_contents(&reading->text);
    const uint32_t *starts = reading->starts.items;
    for (size_t at = 0; wanted.len && at < text.len; at++) {
        const size_t end = at + part_at(text, at, out_contents(&wanted));
        memset(message + starts[at], 'x', starts[end] - starts[at]);
    }
}

void blot_out(char *message, const string_list *secrets)
{
    /* A secret may itself hold what looks like an escape. */
    struct reading readings[] = {read_message(str_of(message), false),
                                 read_message(str_of(message), true)};
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        vec_for_each (secret, secrets)
            blot_out_one(message, &readings[i], *secret);
        out_deinit(&readings[i].text);
        vec_deinit(&readings[i].starts);
    }
}
