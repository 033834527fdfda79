#include "encode/markdown.h"

#include "util/text.h"

enum { MAX_SPAN_BYTES = 300 };

static size_t longest_backtick_run(struct str text)
{
    size_t longest = 0, run = 0;
    for (size_t i = 0; i < text.len; i++) {
        run = text.ptr[i] == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

/* Renderers disagree on whether "\\|" ends a cell, so a backslash never comes before a bar. */
static void write_between_bars(struct out *out, struct str text)
{
    for (struct str part; str_next_field(&text, '|', &part);) {
        const bool ambiguous = text.ptr && str_ends_with(part, STR("\\"));
        out_text(out, str_take(part, part.len - ambiguous));
        out_puts(out, ambiguous ? "\\x5c\\|" : text.ptr ? "\\|" : "");
    }
}

static void write_span(struct out *out, struct str whole, void (*write)(struct out *, struct str))
{
    size_t length = MIN(whole.len, MAX_SPAN_BYTES);
    while (length < whole.len && length > MAX_SPAN_BYTES - 3 && (whole.ptr[length] & 0xc0) == 0x80)
        length--;
    const struct str text = whole.len ? str_take(whole, length) : STR(" ");
    const size_t fence = longest_backtick_run(text) + 1;
    /* A renderer takes one space off each end if both have one. */
    const char *padding = fence > 1 || (whole.len && text.ptr[0] == ' ') ? " " : "";
    out_repeat(out, '`', fence);
    out_puts(out, padding);
    write(out, text);
    out_puts(out, length < whole.len ? "\u2026" : "");
    out_puts(out, padding);
    out_repeat(out, '`', fence);
}

void out_markdown_code(struct out *out, struct str text)
{
    write_span(out, text, out_text);
}

void out_markdown_cell(struct out *out, struct str text)
{
    write_span(out, text, write_between_bars);
}
