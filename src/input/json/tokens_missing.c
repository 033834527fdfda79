#include "input/json/tokens.h"

struct tokenizer *tokenizer_create(struct error *err)
{
    error_set(err, "this is JSON, and cprof was built without yajl (libyajl-dev)");
    return NULL;
}

void tokenizer_destroy(struct tokenizer *tokenizer)
{
    (void)tokenizer;
}

void tokenizer_feed(struct tokenizer *tokenizer, struct json_piece *piece)
{
    (void)tokenizer, (void)piece;
}
