/* Tokenizing takes half of the time or more, so another core does it, one piece ahead. */
#include "input/json/parser.h"

#include <math.h>
#include <stdio.h>

#include "util/os/parallel.h"
#include "util/out.h"
#include "util/scan.h"

enum { PIECE_SIZE = 256 << 10 };

/* While `helper` runs, the rest of this and the stream are its own. */
struct json_scanner {
    struct helper *helper;
    struct stream *stream;
    struct tokenizer *tokenizer;
    struct json_piece piece; /* it has neither tokens nor a fault only at the end of the text */
};

static void piece_deinit(struct json_piece *piece)
{
    vec_deinit(&piece->bytes);
    vec_deinit(&piece->tokens);
    arena_deinit(&piece->copies);
}

static void read_piece(struct stream *stream, size_t size, struct json_piece *piece)
{
    piece->offset = stream_offset(stream);
    piece->bytes.len = piece->tokens.len = 0;
    arena_deinit(&piece->copies);
    vec_reserve(&piece->bytes, size);
    while (piece->bytes.len < size && stream_need(stream, 1)) {
        const struct str part = str_take(stream_window(stream), size - piece->bytes.len);
        vec_append(&piece->bytes, part.ptr, part.len);
        stream->pos += part.len;
    }
}

/* The library scans an unfinished string again for each piece, so the pieces grow with it. */
static void scan_piece(void *argument)
{
    struct json_scanner *scanner = argument;
    struct json_piece *piece = &scanner->piece;
    const uint64_t start = stream_offset(scanner->stream);
    do {
        const uint64_t passed = stream_offset(scanner->stream) - start;
        read_piece(scanner->stream, MAX(PIECE_SIZE, passed / 4), piece);
        if (piece->bytes.len && passed > MAX_RECORD_SIZE) {
            piece->offset = start;
            snprintf(piece->fault, sizeof piece->fault,
                     "a string is longer than the limit of 256 MiB");
        } else if (piece->bytes.len) {
            tokenizer_feed(scanner->tokenizer, piece);
        }
    } while (piece->bytes.len && !piece->tokens.len && !piece->fault[0]);
}

static void await_piece(struct json_scanner *scanner)
{
    if (scanner->helper)
        helper_finish(scanner->helper);
    else
        scan_piece(scanner);
    scanner->helper = NULL;
}

bool json_init(struct json *json, struct stream *stream, struct error *err)
{
    *json = (struct json){0};
    struct tokenizer *tokenizer = tokenizer_create(err);
    if (!tokenizer)
        return false;
    json->scanner = mem_alloc(1, sizeof *json->scanner);
    *json->scanner = (struct json_scanner){.stream = stream, .tokenizer = tokenizer};
    stream_need(stream, strlen("\uFEFF"));
    stream->pos = (const uint8_t *)skip_bom(stream_window(stream)).ptr;
    return true;
}

void json_deinit(struct json *json)
{
    if (!json->scanner)
        return;
    /* A fault of the stream in the piece ahead is found on any number of cores. */
    if (!json->piece.fault[0])
        await_piece(json->scanner);
    tokenizer_destroy(json->scanner->tokenizer);
    piece_deinit(&json->scanner->piece);
    piece_deinit(&json->piece);
    free(json->scanner);
    json->scanner = NULL;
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
    struct json_scanner *scanner = json->scanner;
    struct json_piece *piece = &json->piece;
    if (json->state == JSON_SOUND && !piece->fault[0]) {
        await_piece(scanner);
        SWAP(*piece, scanner->piece);
        json->next = json->end = piece->tokens.items;
        if (piece->bytes.len >= PIECE_SIZE && !piece->fault[0] && parallel_width() > 1)
            scanner->helper = helper_start(scan_piece, scanner);
        if (piece->tokens.len) {
            json->end += piece->tokens.len;
            return json->next->kind;
        }
    }
    if (piece->fault[0])
        stop(json, JSON_DAMAGED, piece->offset + piece->fault_at, piece->fault);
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
        stop(json, JSON_CUT, json->piece.offset, "the JSON ends");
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
