#include "util/text.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "config.h"

/* Whether all eight bytes are between ' ' and '~'. */
static bool is_plain_ascii(uint64_t word)
{
    const uint64_t ones = 0x0101010101010101U;
    return ((word | (word + ones) | (word - ones * ' ')) & ones * 0x80) == 0;
}

size_t printable_length(struct str text)
{
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    size_t at = 0;
    while (at + 8 <= text.len && is_plain_ascii(load_le64(bytes + at)))
        at += 8;
    while (at < text.len) {
        const uint8_t byte = bytes[at];
        if ((byte >= ' ' && byte <= '~') || byte == '\t') {
            at++;
            continue;
        }
        const size_t length = utf8_sequence_length(str_drop(text, at));
        /* U+0080 to U+009F are controls too, and some terminals obey them. */
        if (length < 2 || (byte == 0xc2 && bytes[at + 1] < 0xa0))
            break;
        at += length;
    }
    return at;
}

void out_text(struct out *out, struct str text)
{
    for (;;) {
        const size_t plain = printable_length(text);
        out_write(out, text.ptr, plain);
        if (plain == text.len)
            return;
        const uint8_t byte = (uint8_t)text.ptr[plain];
        if (byte == '\n' || byte == '\r') {
            out_puts(out, byte == '\n' ? "\\n" : "\\r");
        } else {
            out_puts(out, "\\x");
            out_hex(out, byte, 2);
        }
        text = str_drop(text, plain + 1);
    }
}

void out_text_lines(struct out *out, struct str text)
{
    for (struct str line; str_next_field(&text, '\n', &line);) {
        out_text(out, line);
        if (text.ptr)
            out_char(out, '\n');
    }
}

size_t text_length(struct str text)
{
    if (printable_length(text) == text.len)
        return utf8_length(text);
    AUTO_OUT struct out escaped = {0};
    out_text(&escaped, text);
    return utf8_length(out_contents(&escaped));
}

static locale_t unicode_locale;

static void load_unicode_locale(void)
{
    unicode_locale = newlocale(LC_CTYPE_MASK, UNICODE_LOCALE, (locale_t)0);
}

/* Of one printable character that is not ASCII. Only such a one makes the locale load. */
static size_t unicode_width(struct str character)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unicode_locale);
    uint32_t code = (uint8_t)character.ptr[0] & 0x7fU >> character.len;
    for (size_t i = 1; i < character.len; i++)
        code = code << 6 | ((uint8_t)character.ptr[i] & 0x3f);
    const locale_t before = uselocale(unicode_locale);
    const int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

/* Takes the first character off `*text`, which is not empty, and returns its width. */
static size_t take_character(struct str *text)
{
    const char first = text->ptr[0];
    if (first >= ' ' && first <= '~') {
        *text = str_drop(*text, 1);
        return 1;
    }
    const size_t length = utf8_sequence_length(*text);
    const struct str character = str_take(*text, MAX(length, 1));
    *text = str_drop(*text, character.len);
    return length > 1 && printable_length(character) ? unicode_width(character)
                                                     : text_length(character);
}

size_t text_width(struct str text)
{
    size_t width = 0;
    while (text.len)
        width += take_character(&text);
    return width;
}

struct str text_head(struct str text, size_t columns)
{
    struct str rest = text;
    for (size_t width = 0; rest.len;) {
        const char *const end = rest.ptr;
        if ((width += take_character(&rest)) > columns)
            return str_between(text.ptr, end);
    }
    return text;
}

struct str text_tail(struct str text, size_t columns)
{
    const char *const start = text.ptr;
    for (size_t width = text_width(text); width > columns;)
        width -= take_character(&text);
    /* Combining marks go with the character that they follow. */
    return text.ptr == start ? text : str_drop(text, text_head(text, 0).len);
}

void out_style_begin(struct out *out, enum style style)
{
    static const char *const sequences[] = {
        [STYLE_PLAIN] = "",          [STYLE_BOLD] = "\033[1m",   [STYLE_DIM] = "\033[2m",
        [STYLE_WARM] = "\033[33m",   [STYLE_HOT] = "\033[1;31m", [STYLE_GREW] = "\033[31m",
        [STYLE_SHRANK] = "\033[32m",
    };
    if (out->color)
        out_puts(out, sequences[style]);
}

void out_style_end(struct out *out, enum style style)
{
    if (out->color && style != STYLE_PLAIN)
        out_puts(out, "\033[0m");
}
