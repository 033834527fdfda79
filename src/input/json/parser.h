/*
 * Reads JSON as it streams by, one value at a time, in memory that does not grow with the text:
 *
 *     for (struct str key; json_member(json, &key);)
 *         if (str_is(key, "sizes"))
 *             for (size_t i = 0; json_element(json, i); i++)
 *                 total += json_integer(json);
 *         else
 *             json_skip(json);
 *
 * The first fault is kept, and from then on every loop ends and every value is empty, so a reader
 * checks once, afterwards. A null counts as an empty value of any kind. A key or a string is valid
 * until the next call.
 */
#pragma once

#include "input/json/tokens.h"
#include "input/stream/stream.h"

enum json_state {
    JSON_SOUND,
    JSON_CUT,     /* the text ended inside a value */
    JSON_DAMAGED, /* it is not JSON */
    JSON_UNFIT,   /* it is, but a value is not what its reader can use */
};

struct json {
    const struct json_token *next, *end; /* the rest of `piece` */
    enum json_state state;
    struct error error; /* the cause and the place, unless the state is JSON_SOUND */

    struct json_piece piece;
    struct json_scanner *scanner;
};

#define AUTO_JSON CLEANUP(json_deinit)

MUST_CHECK bool json_init(struct json *json, struct stream *stream, struct error *err);
/* Also after json_init() has failed. */
void json_deinit(struct json *json);

/* Notes that the value just read is of no use, and why. */
void json_reject(struct json *json, const char *format, ...) PRINTF_LIKE(2);

/* These three are the slow paths of the functions below. */
enum json_kind json_next_piece(struct json *json);
void json_unexpected(struct json *json, const char *expected);
int64_t json_fixed_slowly(struct json *json, int places);

/* The kind of the next value, which stays unread. */
static inline enum json_kind json_peek(struct json *json)
{
    return likely(json->next != json->end) ? json->next->kind : json_next_piece(json);
}

/* Reads the next token if it is of this kind. */
static inline bool json_accept(struct json *json, enum json_kind kind)
{
    if (json_peek(json) != kind)
        return false;
    json->next++;
    return true;
}

static inline struct str json_last_text(const struct json *json)
{
    return (struct str){json->next[-1].text, json->next[-1].length};
}

/* Moves to the first or the next member of an object. False after the last. */
static inline bool json_member(struct json *json, struct str *key)
{
    json_accept(json, JSON_OBJECT);
    if (json_accept(json, JSON_KEY)) {
        *key = json_last_text(json);
        return true;
    }
    if (!json_accept(json, JSON_CLOSE))
        json_unexpected(json, "an object");
    return false;
}

/* Moves to element `index` of an array; the caller counts from 0. False after the last. */
static inline bool json_element(struct json *json, size_t index)
{
    if (index || json_accept(json, JSON_ARRAY)) {
        if (likely(json_peek(json) != JSON_END))
            return !json_accept(json, JSON_CLOSE);
    }
    json_unexpected(json, "an array");
    return false;
}

/* A string, or a number as it is written: ids come as either. */
static inline struct str json_text(struct json *json)
{
    if (json_accept(json, JSON_STRING) || json_accept(json, JSON_NUMBER))
        return json_last_text(json);
    json_unexpected(json, "a string");
    return STR("");
}

/* A number, which may stand in quotes, times 10 to the `places`, rounded. It is exact otherwise. */
static ALWAYS_INLINE int64_t json_fixed(struct json *json, int places)
{
    if (json_peek(json) != JSON_NUMBER || json->next->length + places > 18)
        return json_fixed_slowly(json, places);
    int64_t value = 0;
    for (const char *at = json->next->text, *end = at + json->next->length; at < end; at++) {
        if (unlikely((uint8_t)(*at - '0') > 9))
            return json_fixed_slowly(json, places);
        value = value * 10 + (*at - '0');
    }
    json->next++;
    while (places--)
        value *= 10;
    return value;
}

static inline int64_t json_integer(struct json *json)
{
    return json_fixed(json, 0);
}

/* A time in microseconds, as nanoseconds. Two of them can be added up without overflow. */
static inline int64_t json_micros(struct json *json)
{
    const int64_t nanos = json_fixed(json, 3);
    if (likely(magnitude(nanos) < UINT64_C(1) << 62))
        return nanos;
    json_reject(json, "a time is out of range");
    return 0;
}

/* A finite number, right to about 15 digits. */
double json_real(struct json *json);
void json_skip(struct json *json);
