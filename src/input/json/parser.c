/*
 * Tokenizing takes most of the time, but a second core for it gains little or loses: the tokens
 * are larger than their text, and would have to cross from one cache to the other.
 */
#include "input/json/parser.h"

#include <math.h>

#include "util/out.h"
#include "util/scan.h"

enum { PIECE_SIZE = 256 << 10 };

/* The library scans an unfinished string again for each piece, so the pieces grow with it. */
static void read_piece(struct json *json, struct json_piece *piece)
{
    struct stream *stream = json->stream;
    piece->offset = stream_offset(stream);
    piece->bytes.len = piece->tokens.len = 0;
    arena_deinit(&piece->copies);
    const size_t size = MAX(PIECE_SIZE, (piece->offset - json->last_token_offset) / 4);
    vec_reserve(&piece->bytes, size);
    while (piece->bytes.len < size && stream_need(stream, 1)) {
        const struct str part = str_take(stream_window(stream), size - piece->bytes.len);
        vec_append(&piece->bytes, part.ptr, part.len);
        stream->pos += part.len;
    }
}

bool json_init(struct json *json, struct stream *stream, struct error *err)
{
    *json = (struct json){.stream = stream, .tokenizer = tokenizer_create(err)};
    if (!json->tokenizer)
        return false;
    stream_need(stream, strlen("\uFEFF"));
    stream->pos = (const uint8_t *)skip_bom(stream_window(stream)).ptr;
    return true;
}

void json_deinit(struct json *json)
{
    if (!json->tokenizer)
        return;
    tokenizer_destroy(json->tokenizer);
    vec_deinit(&json->piece.bytes);
    vec_deinit(&json->piece.tokens);
    arena_deinit(&json->piece.copies);
    json->tokenizer = NULL;
}

static void stop(struct json *json, enum json_state state, uint64_t offset, const char *cause)
{
    if (json->state != JSON_SOUND)
        return;
    json->state = state;
    json->end = json->next;
    error_set(&json->error, "at offset %ju: %s", (uintmax_t)offset, cause);
}

enum json_kind json_next_piece(struct json *json)
{
    struct json_piece *piece = &json->piece;
    while (json->state == JSON_SOUND) {
        if (piece->fault[0]) {
            stop(json, JSON_DAMAGED, piece->offset + piece->fault_at, piece->fault);
        } else if (!stream_need(json->stream, 1)) {
            break;
        } else if (piece->offset - json->last_token_offset > MAX_RECORD_SIZE) {
            stop(json, JSON_DAMAGED, json->last_token_offset,
                 "a string is longer than the limit of 256 MiB");
        } else {
            read_piece(json, piece);
            tokenizer_feed(json->tokenizer, piece);
            json->next = json->end = piece->tokens.items;
            if (piece->tokens.len) {
                json->last_token_offset = piece->offset;
                json->end += piece->tokens.len;
                return json->next->kind;
            }
        }
    }
    return JSON_END;
}

/* Where the token last read begins. The text of one that was copied tells nothing of that. */
static uint64_t last_offset(const struct json *json)
{
    const struct json_piece *piece = &json->piece;
    for (const struct json_token *token = json->next; token != piece->tokens.items;) {
        const uintptr_t at = (uintptr_t)(--token)->text - (uintptr_t)piece->bytes.items;
        if (at < piece->bytes.len)
            return piece->offset + at;
    }
    return piece->offset;
}

void json_reject(struct json *json, const char *format, ...)
{
    AUTO_OUT struct out cause = {0};
    va_list args;
    va_start(args, format);
    out_vprintf(&cause, format, args);
    va_end(args);
    stop(json, JSON_UNFIT, last_offset(json), out_contents(&cause).ptr);
}

void json_unexpected(struct json *json, const char *expected)
{
    if (json_peek(json) == JSON_END)
        stop(json, JSON_CUT, stream_offset(json->stream), "the JSON ends");
    else if (json->next++->kind != JSON_NULL)
        json_reject(json, "expected %s", expected);
}

void json_skip(struct json *json)
{
    size_t depth = 0;
    do {
        const enum json_kind kind = json_peek(json);
        if (kind == JSON_END) {
            json_unexpected(json, "a value");
            return;
        }
        json->next++;
        depth += (kind == JSON_OBJECT || kind == JSON_ARRAY) - (kind == JSON_CLOSE);
    } while (depth);
}

/* `digits` times 10 to the `exponent`. A double could not hold nanoseconds since 1970. */
struct decimal {
    uint64_t digits;
    int64_t exponent;
    bool negative;
};

static bool parse_decimal(struct str text, struct decimal *number)
{
    enum { MAX_EXPONENT = 9999 };
    *number = (struct decimal){.negative = str_consume(&text, STR("-"))};
    bool in_fraction = false;
    size_t at = 0;
    for (; at < text.len && (is_digit(text.ptr[at]) || (text.ptr[at] == '.' && !in_fraction)); at++)
        if (text.ptr[at] == '.') {
            in_fraction = true;
        } else if (number->digits < UINT64_C(1000000000000000000)) {
            number->digits = number->digits * 10 + (uint64_t)(text.ptr[at] - '0');
            number->exponent -= in_fraction;
        } else {
            number->exponent += !in_fraction;
        }
    int64_t power = 0;
    if (at < text.len &&
        ((text.ptr[at] | 0x20) != 'e' || !str_to_int(str_drop(text, at + 1), &power)))
        return false;
    number->exponent += MAX(MIN(power, MAX_EXPONENT), -MAX_EXPONENT);
    return at > in_fraction;
}

static struct decimal read_decimal(struct json *json)
{
    struct decimal number;
    if (!json_accept(json, JSON_NUMBER) && !json_accept(json, JSON_STRING))
        json_unexpected(json, "a number");
    else if (!parse_decimal(json_last_text(json), &number))
        json_reject(json, "expected a number");
    else if (number.digits)
        return number;
    return (struct decimal){0};
}

int64_t json_fixed_slowly(struct json *json, int places)
{
    const struct decimal number = read_decimal(json);
    uint64_t value = number.digits;
    int64_t shift = number.exponent + places;
    for (; shift < 0 && value; shift++)
        value = (value + (shift == -1 ? 5 : 0)) / 10;
    for (; shift > 0 && value <= INT64_MAX / 10; shift--)
        value *= 10;
    if (shift <= 0 && value <= INT64_MAX)
        return number.negative ? -(int64_t)value : (int64_t)value;
    json_reject(json, "a number is out of range");
    return 0;
}

double json_real(struct json *json)
{
    const struct decimal number = read_decimal(json);
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    const uint64_t places = magnitude(number.exponent);
    const double scale = places < COUNT_OF(powers) ? powers[places] : pow(10, (double)places);
    const double value =
        number.exponent < 0 ? (double)number.digits / scale : (double)number.digits * scale;
    if (isfinite(value))
        return number.negative ? -value : value;
    json_reject(json, "a number is out of range");
    return 0;
}
