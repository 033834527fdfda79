#include "encode/markup.h"

#include "util/text.h"

bool markup_replace_noncharacter(struct out *out, struct str *text)
{
    const bool found =
        str_consume(text, STR("\xef\xbf\xbe")) || str_consume(text, STR("\xef\xbf\xbf"));
    out_puts(out, found ? "\uFFFD" : "");
    return found;
}

void out_markup(struct out *out, struct str text)
{
    /* XML has no way to write most control bytes, so they are spelled as for a terminal. */
    AUTO_OUT struct out printable = {0};
    if (printable_length(text) < text.len) {
        out_text(&printable, text);
        text = out_contents(&printable);
    }
    while (text.len) {
        const char c = text.ptr[0];
        if (c == '\xef' && markup_replace_noncharacter(out, &text))
            continue;
        const char *entity = c == '<'    ? "&lt;"
                             : c == '>'  ? "&gt;"
                             : c == '&'  ? "&amp;"
                             : c == '"'  ? "&quot;"
                             : c == '\'' ? "&#39;"
                                         : NULL;
        if (entity)
            out_puts(out, entity);
        else
            out_char(out, c);
        text = str_drop(text, 1);
    }
}
