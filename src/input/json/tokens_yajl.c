#include <stdio.h>
#include <yajl/yajl_parse.h>

#include "input/json/tokens.h"
#include "util/os/dynlib.h"

#define YAJL_FUNCTIONS(F)                                                                          \
    F(yajl_alloc)                                                                                  \
    F(yajl_free)                                                                                   \
    F(yajl_config)                                                                                 \
    F(yajl_parse)                                                                                  \
    F(yajl_get_error)                                                                              \
    F(yajl_free_error)                                                                             \
    F(yajl_get_bytes_consumed)
DYNLIB(yajl, "libyajl.so.2", "libyajl2", YAJL_FUNCTIONS);

struct tokenizer {
    yajl_handle handle;
    struct json_piece *piece;
    /*
     * The piece's own list was last read by another core, and writing tokens to it one by one can
     * double the time. So they are gathered here, and copied at once.
     */
    VEC(struct json_token) tokens;
    size_t depth;
};

static ALWAYS_INLINE int add_text(struct tokenizer *t, enum json_kind kind, const void *text,
                                  size_t length)
{
    struct json_piece *piece = t->piece;
    if (unlikely((uintptr_t)text - (uintptr_t)piece->bytes.items >= piece->bytes.len))
        text = arena_copy(&piece->copies, (struct str){text, length}).ptr;
    vec_push(&t->tokens, (struct json_token){text, (uint32_t)length, kind});
    return true;
}

static int add_mark(struct tokenizer *t, enum json_kind kind)
{
    const char *after = t->piece->bytes.items + yajl.yajl_get_bytes_consumed(t->handle);
    vec_push(&t->tokens, (struct json_token){after - 1, 0, kind});
    return true;
}

static int on_null(void *t)
{
    return add_mark(t, JSON_NULL);
}

static int on_boolean(void *t, int value)
{
    (void)value;
    return add_mark(t, JSON_BOOLEAN);
}

static int on_number(void *t, const char *text, size_t length)
{
    return add_text(t, JSON_NUMBER, text, length);
}

static int on_string(void *t, const unsigned char *text, size_t length)
{
    return add_text(t, JSON_STRING, text, length);
}

static int on_key(void *t, const unsigned char *text, size_t length)
{
    return add_text(t, JSON_KEY, text, length);
}

static int enter(struct tokenizer *t, enum json_kind kind)
{
    return ++t->depth <= MAX_JSON_NESTING && add_mark(t, kind);
}

static int on_object(void *t)
{
    return enter(t, JSON_OBJECT);
}

static int on_array(void *t)
{
    return enter(t, JSON_ARRAY);
}

static int on_close(void *context)
{
    struct tokenizer *t = context;
    t->depth--;
    return add_mark(t, JSON_CLOSE);
}

/* yajl does not check what its allocator returns. */
static void *resize(void *context, void *block, size_t size)
{
    (void)context;
    return mem_resize(block, size, 1);
}

static void *allocate(void *context, size_t size)
{
    return resize(context, NULL, size);
}

static void release(void *context, void *block)
{
    (void)context;
    free(block);
}

struct tokenizer *tokenizer_create(struct error *err)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    if (!yajl_load(err))
        return NULL;
    struct tokenizer *t = mem_zeroed(1, sizeof *t);
    t->handle = yajl.yajl_alloc(&callbacks, &(yajl_alloc_funcs){allocate, resize, release}, t);
    yajl.yajl_config(t->handle, yajl_dont_validate_strings, 1);
    return t;
}

void tokenizer_destroy(struct tokenizer *t)
{
    yajl.yajl_free(t->handle);
    vec_deinit(&t->tokens);
    free(t);
}

void tokenizer_feed(struct tokenizer *t, struct json_piece *piece)
{
    t->piece = piece;
    t->tokens.len = 0;
    const yajl_status status =
        yajl.yajl_parse(t->handle, (const unsigned char *)piece->bytes.items, piece->bytes.len);
    vec_append(&piece->tokens, t->tokens.items, t->tokens.len);
    if (status == yajl_status_ok)
        return;
    piece->fault_at = MAX(yajl.yajl_get_bytes_consumed(t->handle), 1) - 1;
    if (status == yajl_status_client_canceled) {
        snprintf(piece->fault, sizeof piece->fault, "the nesting is deeper than the limit of %d",
                 MAX_JSON_NESTING);
        return;
    }
    unsigned char *reason = yajl.yajl_get_error(t->handle, false, NULL, 0);
    snprintf(piece->fault, sizeof piece->fault, "%.*s",
             STR_ARG(str_trim(str_of((const char *)reason))));
    yajl.yajl_free_error(t->handle, reason);
}
