#include "util/shell_word.h"

#include <ctype.h>

#include "util/text.h"

static bool needs_quotes(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] <= ' ' || !isascii(text.ptr[i]) ||
            !(isalnum(text.ptr[i]) || strchr("%+,-./:=@_", text.ptr[i])))
            return true;
    return !text.len;
}

void out_shell_word(struct out *out, struct str text)
{
    if (!needs_quotes(text)) {
        out_str(out, text);
        return;
    }
    out_char(out, '\'');
    while (text.len) {
        const size_t printable = printable_length(text);
        for (size_t i = 0; i < printable; i++) {
            if (text.ptr[i] == '\'')
                out_puts(out, "'\\''");
            else
                out_char(out, text.ptr[i]);
        }
        /* Only $'...' can spell a control byte. */
        if (printable < text.len)
            out_printf(out, "'$'\\x%02x''", (uint8_t)text.ptr[printable]);
        text = str_drop(text, printable + 1);
    }
    out_char(out, '\'');
}
