/* Writes JSON, placing the commas itself. Strings are valid UTF-8 and safe inside an HTML script.
 */
#pragma once

#include "util/amount.h"
#include "util/out.h"
#include "util/vec.h"

struct json {
    struct out *out;
    bool needs_comma;
};

/* In each of these, `key` names the member of the open object, and is NULL in an array. */

/* `bracket` is '{' or '[', and then '}' or ']'. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
/* An invalid byte becomes U+FFFD. */
void json_string(struct json *json, const char *key, struct str value);
void json_int(struct json *json, const char *key, int64_t value);
/* null if the value is not finite. */
void json_double(struct json *json, const char *key, double value);
/* Exact if the value is whole, however large; null if it is not finite. */
void json_number(struct json *json, const char *key, amount value);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
/* A value that is already JSON text. */
void json_verbatim(struct json *json, const char *key, struct str text);
/* An array of strings. */
void json_strings(struct json *json, const char *key, const string_list *texts);

/* The parts of a row's name. What is empty or 0 is unknown. */
struct code_place {
    struct str function, file;
    int64_t line, column;
    uint64_t address;
};

/* Adds the known parts to the open object. */
void json_code_place(struct json *json, const struct code_place *place);

/* What json_number() writes for a finite value, which suits other formats too. */
void out_number(struct out *out, amount value);
