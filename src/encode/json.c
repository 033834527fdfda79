#include "encode/json.h"

#include <math.h>

static void begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        out_char(json->out, ',');
    json->needs_comma = true;
    if (key) {
        out_char(json->out, '"');
        out_puts(json->out, key);
        out_puts(json->out, "\":");
    }
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    out_char(json->out, bracket);
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    out_char(json->out, bracket);
    json->needs_comma = true;
}

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<' && c != '>' && c != '&';
}

/* Writes the first character of `text`, which is not plain, and returns the rest. */
static struct str write_special(struct out *out, struct str text)
{
    const size_t length = utf8_sequence_length(text);
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    if (bytes[0] == '"' || bytes[0] == '\\') {
        out_char(out, '\\');
        out_char(out, text.ptr[0]);
    } else if (length == 1 || (length == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0)) {
        out_puts(out, "\\u");
        out_hex(out, bytes[length - 1], 4);
    } else {
        out_str(out, length ? str_take(text, length) : STR("\uFFFD"));
    }
    return str_drop(text, MAX(length, 1));
}

void json_string(struct json *json, const char *key, struct str value)
{
    begin_value(json, key);
    out_char(json->out, '"');
    while (value.len) {
        size_t plain = 0;
        while (plain < value.len && is_plain(value.ptr[plain]))
            plain++;
        out_str(json->out, str_take(value, plain));
        value = str_drop(value, plain);
        if (value.len)
            value = write_special(json->out, value);
    }
    out_char(json->out, '"');
}

void json_int(struct json *json, const char *key, int64_t value)
{
    begin_value(json, key);
    out_int(json->out, value, 0);
}

void json_double(struct json *json, const char *key, double value)
{
    begin_value(json, key);
    if (isfinite(value))
        out_printf(json->out, "%.15g", value);
    else
        out_puts(json->out, "null");
}

void out_number(struct out *out, amount value)
{
    if (fabs(value.near) >= 1e14)
        out_amount(out, value, 0);
    else if (value.near == floor(value.near))
        out_int(out, (int64_t)value.near, 0);
    else
        out_printf(out, "%.15g", value.near);
}

void json_number(struct json *json, const char *key, amount value)
{
    begin_value(json, key);
    if (isfinite(value.near))
        out_number(json->out, value);
    else
        out_puts(json->out, "null");
}

void json_verbatim(struct json *json, const char *key, struct str text)
{
    begin_value(json, key);
    out_str(json->out, text);
}

void json_bool(struct json *json, const char *key, bool value)
{
    begin_value(json, key);
    out_puts(json->out, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
    begin_value(json, key);
    out_puts(json->out, "null");
}

void json_strings(struct json *json, const char *key, const string_list *texts)
{
    json_open(json, key, '[');
    vec_for_each (text, texts)
        json_string(json, NULL, str_of(*text));
    json_close(json, ']');
}

void json_code_place(struct json *json, const struct code_place *place)
{
    if (place->function.len)
        json_string(json, "function", place->function);
    if (place->file.len)
        json_string(json, "file", place->file);
    if (place->line)
        json_int(json, "line", place->line);
    if (place->column)
        json_int(json, "column", place->column);
    if (place->address) {
        /* Text, because most readers of JSON would round a kernel's addresses. */
        begin_value(json, "address");
        out_printf(json->out, "\"0x%jx\"", (uintmax_t)place->address);
    }
}
