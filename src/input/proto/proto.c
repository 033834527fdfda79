/*
 * Reads profile.proto as it streams in. Samples, locations and functions are nearly all of a file,
 * and are read straight off the wire, five times as fast as protobuf-c unpacks them. Everything
 * else is set aside for protobuf-c.
 */
#include "input/proto/proto.h"

#include "input/format.h"
#include "input/proto/wire.h"
#include "proto/profile.pb-c.h"

enum { MAX_FIELD_HEADER = 2 * MAX_VARINT_SIZE + 2 };

static ALWAYS_INLINE void read_location_ids(struct proto_reader *r, struct cursor c)
{
    index_vec *frames = &r->builder->profile.frames;
    while (cursor_left(&c)) {
        vec_reserve(frames, SHORT_IDS_WINDOW);
        const struct decoded_ids ids =
            r->decode_ids(c.pos, MIN(cursor_left(&c), SHORT_IDS_WINDOW),
                          frames->items + frames->len, &r->highest_frame);
        c.pos += ids.size;
        frames->len += ids.count;
        if (unlikely(!ids.size)) {
            vec_push(frames, id_reference(&r->locations, wire_varint(&c)));
            r->highest_frame = MAX(r->highest_frame, vec_last(frames));
        }
    }
}

static void read_label(struct proto_reader *r, struct cursor c)
{
    struct label label = {0};
    while (cursor_left(&c)) {
        const uint64_t key = wire_varint(&c);
        if (key == WIRE_KEY(1, WIRE_VARINT))
            label.key = narrow_string_index(wire_varint(&c));
        else if (key == WIRE_KEY(2, WIRE_VARINT))
            label.text = narrow_string_index(wire_varint(&c));
        else if (key == WIRE_KEY(3, WIRE_VARINT))
            label.number = (int64_t)wire_varint(&c);
        else if (key == WIRE_KEY(4, WIRE_VARINT))
            label.unit = narrow_string_index(wire_varint(&c));
        else
            wire_skip(&c, key, 4);
    }
    if (label.text)
        label = (struct label){label.key, .text = label.text};
    vec_push(&r->labels, label);
}

/* The one number of an unpacked repeated field, as if it were packed. */
static struct cursor single_varint(struct cursor *c)
{
    const uint8_t *start = c->pos;
    wire_varint(c);
    return (struct cursor){start, c->pos, c->fault};
}

static ALWAYS_INLINE void read_sample(struct proto_reader *r, struct cursor c)
{
    struct profile *p = &r->builder->profile;
    const size_t first_frame = p->frames.len, first_value = p->values.len;
    r->labels.len = 0;
    while (cursor_left(&c)) {
        const uint64_t key = wire_varint(&c);
        if (key == WIRE_KEY(1, WIRE_BYTES) || key == WIRE_KEY(1, WIRE_VARINT)) {
            read_location_ids(r, (key & 7) == WIRE_BYTES ? wire_bytes(&c) : single_varint(&c));
        } else if (key == WIRE_KEY(2, WIRE_BYTES)) {
            for (struct cursor values = wire_bytes(&c); cursor_left(&values);)
                vec_push(&p->values, (int64_t)wire_varint(&values));
        } else if (key == WIRE_KEY(2, WIRE_VARINT)) {
            vec_push(&p->values, (int64_t)wire_varint(&c));
        } else if (key == WIRE_KEY(3, WIRE_BYTES)) {
            read_label(r, wire_bytes(&c));
        } else {
            wire_skip(&c, key, 3);
        }
    }
    const size_t depth = p->frames.len - first_frame, value_count = p->values.len - first_value;
    if (unlikely(depth > MAX_STACK_DEPTH || p->frames.len > MAX_FRAMES))
        cursor_fail(&c, depth > MAX_STACK_DEPTH ? DEPTH_FAULT : FRAMES_FAULT);
    if (unlikely(!p->samples.len))
        r->first_value_count = r->odd_value_count = value_count;
    if (unlikely(value_count != r->first_value_count))
        r->odd_value_count = value_count;
    const uint32_t labels =
        r->labels.len ? builder_unsorted_label_set(r->builder, r->labels.items, r->labels.len) : 0;
    vec_push(&p->samples, (struct sample){{(uint32_t)first_frame, (uint32_t)depth}, labels});
}

static int32_t clamp_to_int32(uint64_t bits)
{
    return (int32_t)MAX(MIN((int64_t)bits, INT32_MAX), INT32_MIN);
}

static ALWAYS_INLINE void read_line(struct proto_reader *r, struct cursor c)
{
    struct line line = {0};
    uint64_t function = 0;
    while (cursor_left(&c)) {
        const uint64_t key = wire_varint(&c);
        if (key == WIRE_KEY(1, WIRE_VARINT))
            function = wire_varint(&c);
        else if (key == WIRE_KEY(2, WIRE_VARINT))
            line.number = (int64_t)wire_varint(&c);
        else if (key == WIRE_KEY(3, WIRE_VARINT))
            line.column = clamp_to_int32(wire_varint(&c));
        else
            wire_skip(&c, key, 3);
    }
    line.function = id_reference(&r->functions, function);
    vec_push(&r->builder->profile.lines, line);
}

static void read_location(struct proto_reader *r, struct cursor c)
{
    struct profile *p = &r->builder->profile;
    struct location location = {.lines.first = (uint32_t)p->lines.len, .mapping = NO_INDEX};
    while (cursor_left(&c)) {
        const uint64_t key = wire_varint(&c);
        if (key == WIRE_KEY(1, WIRE_VARINT))
            location.id = wire_varint(&c);
        else if (key == WIRE_KEY(2, WIRE_VARINT))
            location.mapping = id_reference(&r->mappings, wire_varint(&c));
        else if (key == WIRE_KEY(3, WIRE_VARINT))
            location.address = wire_varint(&c);
        else if (key == WIRE_KEY(4, WIRE_BYTES))
            read_line(r, wire_bytes(&c));
        else if (key == WIRE_KEY(5, WIRE_VARINT))
            location.folded = wire_varint(&c) != 0;
        else
            wire_skip(&c, key, 5);
    }
    if (unlikely(p->lines.len > MAX_FRAMES))
        cursor_fail(&c, FRAMES_FAULT);
    location.lines.count = (uint32_t)p->lines.len - location.lines.first;
    id_declare(&r->locations, location.id);
    vec_push(&p->locations, location);
}

static void read_function(struct proto_reader *r, struct cursor c)
{
    struct function function = {0};
    uint64_t id = 0;
    while (cursor_left(&c)) {
        const uint64_t key = wire_varint(&c);
        if (key == WIRE_KEY(1, WIRE_VARINT))
            id = wire_varint(&c);
        else if (key == WIRE_KEY(2, WIRE_VARINT))
            function.name = narrow_string_index(wire_varint(&c));
        else if (key == WIRE_KEY(3, WIRE_VARINT))
            function.system_name = narrow_string_index(wire_varint(&c));
        else if (key == WIRE_KEY(4, WIRE_VARINT))
            function.file = narrow_string_index(wire_varint(&c));
        else if (key == WIRE_KEY(5, WIRE_VARINT))
            function.start_line = clamp_to_int32(wire_varint(&c));
        else
            wire_skip(&c, key, 5);
    }
    id_declare(&r->functions, id);
    vec_push(&r->builder->profile.functions, function);
}

static void read_string(struct proto_reader *r, struct cursor c)
{
    /* Every function has a name, so their number is a fair guess that saves regrowing the table. */
    if (!r->strings.len)
        table_reserve(&r->builder->profile.strings.table, r->functions.count);
    const struct str text = {(const char *)c.pos, cursor_left(&c)};
    vec_push(&r->strings, builder_string(r->builder, text));
}

/* Whether Profile has a field of this number that may be written with this wire type. */
static bool is_profile_key(uint64_t key)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&pb__profile__descriptor, (unsigned)(key >> 3));
    if (!field || key > UINT32_MAX)
        return false;
    if ((key & 7) == WIRE_VARINT)
        return field->type == PROTOBUF_C_TYPE_INT64;
    return (key & 7) == WIRE_BYTES &&
           (field->type != PROTOBUF_C_TYPE_INT64 || field->label == PROTOBUF_C_LABEL_REPEATED);
}

static void set_aside(struct proto_reader *r, uint64_t key, const uint8_t *start, struct cursor c)
{
    if (key >> 3 > FIELD_LAST)
        return;
    if (!is_profile_key(key))
        cursor_fail(&c, "a field has the wrong wire type");
    else if (r->header.len > MAX_RECORD_SIZE)
        cursor_fail(&c, "the mappings and comments are larger than the limit of 256 MiB");
    r->repeated_fields |= r->header_fields & UINT32_C(1) << (key >> 3);
    r->header_fields |= UINT32_C(1) << (key >> 3);
    out_write(&r->header, start, (size_t)(c.end - start));
}

static bool read_fields(struct proto_reader *r, struct stream *stream, struct error *err)
{
    const char *fault = NULL;
    while (stream_need(stream, MAX_FIELD_HEADER) || stream_available(stream)) {
        struct cursor c = {stream->pos, stream->end, &fault};
        const uint64_t key = wire_varint(&c), size = wire_payload_size(&c, key);
        const size_t header = (size_t)(c.pos - stream->pos);
        if (unlikely(size > MAX_RECORD_SIZE))
            cursor_fail(&c, "a field's length is above the limit of 256 MiB");
        else if (unlikely(!fault && !stream_need(stream, header + size)))
            fault = "the file is cut short in a record";
        if (unlikely(fault))
            break;
        c = (struct cursor){stream->pos + header, stream->pos + header + size, &fault};
        if (key == WIRE_KEY(FIELD_SAMPLE, WIRE_BYTES))
            read_sample(r, c);
        else if (key == WIRE_KEY(FIELD_LOCATION, WIRE_BYTES))
            read_location(r, c);
        else if (key == WIRE_KEY(FIELD_FUNCTION, WIRE_BYTES))
            read_function(r, c);
        else if (key == WIRE_KEY(FIELD_STRING, WIRE_BYTES))
            read_string(r, c);
        else
            set_aside(r, key, stream->pos, c);
        if (unlikely(fault))
            break;
        stream->pos = c.end;
    }
    return !fault ||
           fail(err, "damaged profile at offset %ju: %s", (uintmax_t)stream_offset(stream), fault);
}

static bool read_proto(struct stream *stream, struct builder *builder, struct error *err)
{
    struct proto_reader r = {.builder = builder,
                             .decode_ids = fastest_short_id_decoder(),
                             .mappings.kind = "mapping",
                             /* .NET's profilers number their functions from 0. */
                             .functions = {"function", .allows_zero = true},
                             .locations.kind = "location"};

    const bool ok = read_fields(&r, stream, err) && proto_link(&r, err);
    id_space_deinit(&r.mappings);
    id_space_deinit(&r.functions);
    id_space_deinit(&r.locations);
    vec_deinit(&r.strings);
    vec_deinit(&r.labels);
    out_deinit(&r.header);
    return ok;
}

/* Protobuf has no signature, but a profile has small numbers in it, and text has no such bytes. */
static bool recognizes_proto(struct str head)
{
    for (size_t i = 0; i < head.len; i++)
        if ((uint8_t)head.ptr[i] < '\t')
            return true;
    return false;
}

const struct format proto_format = {"proto", recognizes_proto, read_proto};
