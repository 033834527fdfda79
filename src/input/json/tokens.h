/* The JSON library, behind one call: it turns each piece of a text into tokens. */
#pragma once

#include "util/arena.h"
#include "util/error.h"
#include "util/vec.h"

/* A heap profile nests twice for each frame of its deepest stack. */
enum { MAX_JSON_NESTING = 1 << 16 };

enum json_kind {
    JSON_END, /* of the text, or of the part that could be read */
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_CLOSE, /* of either */
    JSON_KEY,
    JSON_STRING,
    JSON_NUMBER,
    JSON_BOOLEAN,
    JSON_NULL,
};

struct json_token {
    const char *text; /* a string's contents, a number's digits, or else just the token's place */
    uint32_t length;
    enum json_kind kind;
};

/* A piece may end anywhere. A token belongs to the piece in which it ends. */
struct json_piece {
    VEC(char) bytes;
    uint64_t offset; /* of the first byte, in the whole text */
    VEC(struct json_token) tokens;
    struct arena copies; /* for the text of tokens that had escapes, or began in an earlier piece */
    char fault[128];     /* what is wrong after the last token, or empty */
    size_t fault_at;     /* in `bytes` */
};

struct tokenizer;

/* Fails, with NULL, if the library is missing. */
struct tokenizer *tokenizer_create(struct error *err);
void tokenizer_destroy(struct tokenizer *tokenizer);
/* Checks the syntax of the next piece, and appends its tokens. */
void tokenizer_feed(struct tokenizer *tokenizer, struct json_piece *piece);
