#include "encode/csv.h"

#include <math.h>

#include "encode/json.h"
#include "util/text.h"

static void begin_cell(struct csv *csv)
{
    if (csv->needs_comma)
        out_char(csv->out, ',');
    csv->needs_comma = true;
}

/* Spreadsheets skip white space, and some take the full-width signs for the plain ones. */
static bool looks_like_formula(struct str text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (str_starts_with(str_trim(text), str_of(signs[i])))
            return true;
    return str_starts_with(text, STR("\t"));
}

static bool needs_quotes(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (strchr(",;\" \t", text.ptr[i]))
            return true;
    return false;
}

void csv_text(struct csv *csv, struct str text)
{
    struct out *out = csv->out;
    begin_cell(csv);
    const char *quote = needs_quotes(text) ? "\"" : "";
    out_puts(out, quote);
    out_puts(out, looks_like_formula(text) ? "'" : "");
    for (struct str part; str_next_field(&text, '"', &part);) {
        out_text(out, part);
        out_puts(out, text.ptr ? "\"\"" : "");
    }
    out_puts(out, quote);
}

void csv_number(struct csv *csv, amount value)
{
    begin_cell(csv);
    if (isfinite(value.near))
        out_number(csv->out, value);
}

void csv_end_row(struct csv *csv)
{
    out_char(csv->out, '\n');
    csv->needs_comma = false;
}
