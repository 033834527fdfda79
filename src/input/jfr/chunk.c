#include "input/jfr/chunk.h"

#include "util/out.h"

/* Two types of event have fixed ids, since they are needed to know the others. */
enum { METADATA_EVENT = 0, CONSTANTS_EVENT = 1 };
/* Recorders nest values three deep. A type that contains itself would nest for ever. */
enum { MAX_VALUE_DEPTH = 16 };

enum string_encoding { NULL_STRING, EMPTY_STRING, KEY_STRING, UTF8, UTF16, LATIN1 };

bool jfr_chunk_init(struct jfr_chunk *chunk, const uint8_t header[JFR_HEADER_SIZE], uint64_t *size,
                    struct error *err)
{
    *chunk = (struct jfr_chunk){0};
    struct cursor c = {header + strlen("FLR") + 1, header + JFR_HEADER_SIZE, &chunk->fault};
    const int major = (int)jfr_integer(chunk, &c, 2), minor = (int)jfr_integer(chunk, &c, 2);
    if (major != 1 && major != 2)
        return fail(err, "this is version %d.%d of JFR; cprof reads that of JDK 11 and later",
                    major, minor);
    *size = (uint64_t)jfr_integer(chunk, &c, 8);
    /* These two offsets are written last, so a file that was cut is better read without them. */
    cursor_take(&c, 2 * sizeof(uint64_t));
    chunk->start_nanos = jfr_integer(chunk, &c, 8);
    chunk->duration_nanos = jfr_integer(chunk, &c, 8);
    chunk->start_ticks = jfr_integer(chunk, &c, 8);
    chunk->ticks_per_second = jfr_integer(chunk, &c, 8);
    /* The first of four bytes counts the flushes, and is 0 again once the chunk is finished. */
    chunk->is_cut = c.pos[0] != 0 || *size < JFR_HEADER_SIZE;
    chunk->has_compressed_integers = c.pos[3] & 1;
    return true;
}

void jfr_chunk_deinit(struct jfr_chunk *chunk)
{
    vec_for_each (type, &chunk->types) {
        key_set_deinit(&type->keys);
        vec_deinit(&type->constants);
    }
    key_set_deinit(&chunk->type_ids);
    vec_deinit(&chunk->types);
    vec_deinit(&chunk->fields);
}

bool jfr_next_event(struct jfr_chunk *chunk, struct cursor *events, int64_t *type_id,
                    struct cursor *body)
{
    if (chunk->fault || !cursor_left(events))
        return false;
    chunk->event = events->pos;
    const char *fault = NULL;
    struct cursor head = {events->pos, events->end, &fault};
    const int64_t size = jfr_integer(chunk, &head, 4);
    *type_id = jfr_integer(chunk, &head, 8);
    if (fault || size < head.pos - events->pos || (uint64_t)size > cursor_left(events)) {
        if (!chunk->is_cut)
            cursor_fail(events, "an event's size does not fit its chunk");
        return false;
    }
    events->pos += size;
    *body = (struct cursor){head.pos, events->pos, events->fault};
    return true;
}

static void out_code_point(struct out *out, uint32_t code)
{
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    out_char(out, (char)(more ? 0xff80U >> more | code >> 6 * more : code));
    for (int i = more; i--;)
        out_char(out, (char)(0x80 | (code >> 6 * i & 0x3f)));
}

/* Each of Java's chars is an integer of its own, so this is no encoding that iconv knows. */
static void read_chars(const struct jfr_chunk *chunk, struct cursor *c, unsigned size,
                       struct out *text)
{
    uint32_t high = 0;
    for (size_t left = jfr_count(chunk, c); left; left--) {
        const uint32_t unit = (uint16_t)jfr_integer(chunk, c, size);
        if (text && high && unit >> 10 == 0xdc00 >> 10)
            out_code_point(text, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
        else if (text && unit >> 11 != 0xd800 >> 11)
            out_code_point(text, unit);
        high = unit >> 10 == 0xd800 >> 10 ? unit : 0;
    }
}

/* With no pool, it only passes over the string. */
string_id jfr_string(struct jfr_chunk *chunk, struct cursor *c, struct pool *pool)
{
    const int64_t encoding = jfr_integer(chunk, c, 1);
    if (encoding == UTF8) {
        const struct cursor text = cursor_take(c, jfr_count(chunk, c));
        return pool ? pool_intern(pool, (struct str){(const char *)text.pos, cursor_left(&text)})
                    : 0;
    }
    if (encoding == UTF16 || encoding == LATIN1) {
        AUTO_OUT struct out text = {0};
        read_chars(chunk, c, encoding == UTF16 ? 2 : 1, pool ? &text : NULL);
        return pool ? pool_intern(pool, out_contents(&text)) : 0;
    }
    if (encoding == KEY_STRING)
        jfr_integer(chunk, c, 8);
    else if (encoding != NULL_STRING && encoding != EMPTY_STRING)
        cursor_fail(c, "a string has an unknown encoding");
    return 0;
}

static void pass_fields(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *c,
                        struct jfr_record *record, unsigned depth);

/* Passes over a value, and gives it if it is an integer. Every value takes at least a byte. */
static ALWAYS_INLINE int64_t pass_value(struct jfr_chunk *chunk, const struct jfr_type *type,
                                        struct cursor *c, unsigned depth)
{
    if (type->shape == SHAPE_INTEGER)
        return jfr_integer(chunk, c, type->size);
    if (type->shape == SHAPE_FIXED)
        cursor_take(c, type->size);
    else if (type->shape == SHAPE_STRING)
        jfr_string(chunk, c, NULL);
    else if (depth < MAX_VALUE_DEPTH && type->fields.count)
        pass_fields(chunk, type, c, NULL, depth + 1);
    else
        cursor_fail(c, "a value has no fields, or nests too deeply");
    return 0;
}

static void pass_fields(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *c,
                        struct jfr_record *record, unsigned depth)
{
    for (uint32_t i = 0; i < type->fields.count && !chunk->fault; i++) {
        const struct jfr_field *field = &chunk->fields.items[type->fields.first + i];
        struct jfr_value value = {field, c->pos};
        for (size_t left = field->is_array ? jfr_count(chunk, c) : 1; left && !chunk->fault; left--)
            value.number =
                field->is_key ? jfr_integer(chunk, c, 8) : pass_value(chunk, field->type, c, depth);
        if (record) {
            record->values[field->role] = value;
            record->roles |= UINT32_C(1) << field->role;
        }
    }
}

void jfr_unpack(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *c,
                struct jfr_record *record)
{
    record->roles = 0;
    if (type)
        pass_fields(chunk, type, c, record, 0);
}

static void index_constants(struct jfr_chunk *chunk, struct cursor c)
{
    /* Its time, its duration, the distance to the one before, and why it was written. */
    for (int i = 0; i < 4; i++)
        jfr_integer(chunk, &c, i < 3 ? 8 : 1);
    for (size_t pools = jfr_count(chunk, &c); pools && !chunk->fault; pools--) {
        struct jfr_type *type = jfr_type_of(chunk, jfr_integer(chunk, &c, 8));
        if (!type) {
            /* The metadata that goes with them may be what was lost. */
            if (!chunk->is_cut)
                cursor_fail(&c, "constants are of a type that the metadata does not have");
            return;
        }
        for (size_t left = jfr_count(chunk, &c); left && !chunk->fault; left--) {
            const uint64_t key = (uint64_t)jfr_integer(chunk, &c, 8);
            if (key_set_add(&type->keys, key) == type->constants.len)
                vec_push(&type->constants, (struct jfr_constant){c.pos});
            pass_value(chunk, type, &c, 0);
        }
    }
}

void jfr_chunk_index(struct jfr_chunk *chunk, struct str bytes)
{
    chunk->event = chunk->start = (const uint8_t *)bytes.ptr;
    chunk->end = chunk->start + bytes.len;
    struct cursor events = jfr_events(chunk), body, metadata = {0};
    int64_t type;
    /* When a program adds a type of event, all of the metadata is written again. */
    while (jfr_next_event(chunk, &events, &type, &body))
        if (type == METADATA_EVENT)
            metadata = body;
    if (chunk->fault || (!metadata.pos && chunk->is_cut))
        return;
    chunk->event = metadata.pos ? metadata.pos : chunk->start;
    if (metadata.pos)
        jfr_read_metadata(chunk, metadata);
    else
        chunk->fault = "a chunk has no metadata";
    for (events = jfr_events(chunk); jfr_next_event(chunk, &events, &type, &body);)
        if (type == CONSTANTS_EVENT)
            index_constants(chunk, body);
}

static struct jfr_object find_constant(struct jfr_chunk *chunk, const struct jfr_type *type,
                                       int64_t key)
{
    const uint32_t at = type ? key_set_find(&type->keys, (uint64_t)key) : NO_INDEX;
    if (at == NO_INDEX)
        return (struct jfr_object){0};
    struct jfr_constant *constant = &type->constants.items[at];
    return (struct jfr_object){type, {constant->at, chunk->end, &chunk->fault}, &constant->memo};
}

struct jfr_object jfr_object(struct jfr_chunk *chunk, const struct jfr_record *record,
                             enum jfr_role role)
{
    const struct jfr_value *value = jfr_value(record, role);
    if (!value || value->field->is_array || chunk->fault)
        return (struct jfr_object){0};
    if (value->field->is_key)
        return find_constant(chunk, value->field->type, value->number);
    return (struct jfr_object){value->field->type, {value->at, chunk->end, &chunk->fault}};
}

string_id jfr_text(struct jfr_chunk *chunk, const struct jfr_record *record, enum jfr_role role,
                   struct pool *pool)
{
    struct jfr_object object = jfr_object(chunk, record, role);
    for (int steps = 0; object.type && steps < MAX_VALUE_DEPTH; steps++)
        if (object.type->shape != SHAPE_STRING) {
            struct jfr_record inner;
            jfr_unpack(chunk, object.type, &object.bytes, &inner);
            object =
                jfr_object(chunk, &inner, jfr_value(&inner, ROLE_VALUE) ? ROLE_VALUE : ROLE_NAME);
        } else if (*object.bytes.pos == KEY_STRING) {
            object.bytes.pos++;
            object = find_constant(chunk, object.type, jfr_integer(chunk, &object.bytes, 8));
        } else {
            return jfr_string(chunk, &object.bytes, pool);
        }
    return 0;
}
