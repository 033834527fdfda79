#include "input/go/text.h"

#include "input/stream/lines.h"
#include "util/out.h"

static void out_code_point(struct out *out, uint32_t code)
{
    const unsigned tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    out_char(out, (char)((tail ? 0xff80U >> tail : 0) | code >> 6 * tail));
    for (unsigned left = tail; left--;)
        out_char(out, (char)(0x80 | (code >> 6 * left & 0x3f)));
}

/* `*text` starts with what follows a backslash. */
static void take_escape(struct str *text, struct out *out)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    const char letter = text->ptr[0];
    const size_t width = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    struct str digits = str_take(str_drop(*text, 1), width);
    *text = str_drop(*text, 1 + width);
    const char *known = strchr(letters, letter);
    uint64_t code;
    if (!scan(&digits, "%x", &code))
        out_char(out, *(known ? &meanings[known - letters] : &letter));
    else if (letter == 'x')
        out_char(out, (char)code);
    else
        out_code_point(out, (uint32_t)code);
}

/* Since Go 1.27 a dump quotes only the strings that need it. */
static bool take_bare(struct str *text, struct builder *builder, string_id *id)
{
    const struct str rest = skip_blanks(*text);
    size_t length = 0;
    while (length < rest.len && !strchr(":,}", rest.ptr[length]))
        length++;
    *id = builder_string(builder, str_take(rest, length));
    *text = str_drop(rest, length);
    return text->len > 0;
}

/* Reads a string as Go's %q writes it, or a bare one. */
static bool take_string(struct str *text, struct builder *builder, string_id *id)
{
    AUTO_OUT struct out plain = {0};
    if (!scan(text, " \""))
        return take_bare(text, builder, id);
    while (text->len && text->ptr[0] != '"') {
        const char c = text->ptr[0];
        *text = str_drop(*text, 1);
        if (c == '\\' && text->len)
            take_escape(text, &plain);
        else
            out_char(&plain, c);
    }
    *id = builder_string(builder, out_contents(&plain));
    return scan(text, "\"");
}

void go_parse_labels(struct str text, struct builder *builder, label_vec *labels)
{
    struct label label = {0};
    for (bool more = scan(&text, " {");
         more && take_string(&text, builder, &label.key) && scan(&text, ":") &&
         take_string(&text, builder, &label.text);
         more = scan(&text, ","))
        if (label.text)
            vec_push(labels, label);
}
