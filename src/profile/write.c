/*
 * Protobuf messages concatenate into one, and so do deflate streams that end on a byte. So the
 * profile is cut into parts, which are packed and compressed on all cores and then joined.
 */
#include "profile/write.h"

#include <math.h>
#include <zlib.h>

#include "profile/builder.h"
#include "profile/fields.h"
#include "proto/profile.pb-c.h"
#include "util/amount.h"
#include "util/flate.h"
#include "util/os/parallel.h"

enum {
    RECORDS_PER_PART = 4096,
    MAX_FIELD_SIZE = 12, /* a key, a varint, and a share of the header of a message around them */
};

struct part;
typedef void part_packer(const struct profile *p, const struct part *part, struct out *packed);

struct part {
    part_packer *pack;
    size_t begin, end;
    struct out compressed;
    size_t size;
    uLong crc;
};

struct job {
    const struct profile *profile;
    VEC(struct part) parts;
};

static void out_varint(struct out *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        out_char(out, (char)(value | 0x80));
    out_char(out, (char)value);
}

/*
 * Appends `message`, which holds at most `numbers` numbers, as one record of a repeated field of
 * Profile. Asking protobuf-c for the exact size first would take as long as packing does.
 */
static void pack_record(struct out *packed, enum profile_field field,
                        const ProtobufCMessage *message, size_t numbers)
{
    const size_t start = packed->len;
    uint8_t *body = (uint8_t *)out_extend(packed, (numbers + 3) * MAX_FIELD_SIZE) + MAX_FIELD_SIZE;
    const size_t size = protobuf_c_message_pack(message, body);
    packed->len = start;
    out_varint(packed, field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
    out_varint(packed, size);
    memmove(out_extend(packed, size), body, size);
}

static void pack_profile(struct out *packed, const Pb__Profile *message)
{
    pb__profile__pack(message,
                      (uint8_t *)out_extend(packed, pb__profile__get_packed_size(message)));
}

static Pb__ValueType value_type_message(string_id type, string_id unit)
{
    Pb__ValueType message = PB__VALUE_TYPE__INIT;
    message.type = type;
    message.unit = unit;
    return message;
}

static void pack_header(const struct profile *p, const struct part *part, struct out *packed)
{
    (void)part;
    vec_for_each (column, &p->columns) {
        Pb__ValueType type = value_type_message(column->type, column->unit);
        pack_record(packed, FIELD_SAMPLE_TYPE, &type.base, 2);
    }
    AUTO_VEC VEC(int64_t) comments = {0};
    vec_for_each (comment, &p->comments)
        vec_push(&comments, *comment);
    Pb__ValueType period_type = value_type_message(p->period_type.type, p->period_type.unit);
    Pb__Profile header = PB__PROFILE__INIT;
    header.drop_frames = p->drop_frames;
    header.keep_frames = p->keep_frames;
    header.time_nanos = p->time_nanos;
    header.duration_nanos = p->duration_nanos;
    header.period_type = period_type.type || period_type.unit ? &period_type : NULL;
    header.period = p->period;
    header.n_comment = comments.len;
    header.comment = comments.items;
    header.default_sample_type = p->default_column;
    header.doc_url = p->doc_url;
    pack_profile(packed, &header);
}

static void pack_samples(const struct profile *p, const struct part *part, struct out *packed)
{
    AUTO_VEC VEC(uint64_t) ids = {0};
    AUTO_VEC VEC(Pb__Label) labels = {0};
    AUTO_VEC VEC(Pb__Label *) label_pointers = {0};
    for (size_t i = part->begin; i < part->end; i++) {
        const struct sample *sample = &p->samples.items[i];
        ids.len = labels.len = label_pointers.len = 0;
        uint64_t *id = vec_extend(&ids, sample->stack.count);
        for_each_frame (frame, p, sample)
            *id++ = *frame + 1;
        for_each_label (label, p, sample->labels) {
            Pb__Label message = PB__LABEL__INIT;
            message.key = label->key;
            message.str = label->text;
            message.num = label->number;
            message.num_unit = label->unit;
            vec_push(&labels, message);
        }
        vec_for_each (label, &labels)
            vec_push(&label_pointers, label);
        Pb__Sample message = PB__SAMPLE__INIT;
        message.n_location_id = ids.len;
        message.location_id = ids.items;
        message.n_value = p->columns.len;
        message.value = sample_values(p, i);
        message.n_label = labels.len;
        message.label = label_pointers.items;
        pack_record(packed, FIELD_SAMPLE, &message.base, ids.len + p->columns.len + 4 * labels.len);
    }
}

static void pack_mappings(const struct profile *p, const struct part *part, struct out *packed)
{
    for (size_t i = part->begin; i < part->end; i++) {
        const struct mapping *mapping = &p->mappings.items[i];
        Pb__Mapping message = PB__MAPPING__INIT;
        message.id = i + 1;
        message.memory_start = mapping->start;
        message.memory_limit = mapping->limit;
        message.file_offset = mapping->offset;
        message.filename = mapping->file;
        message.build_id = mapping->build_id;
        message.has_functions = mapping->has_functions;
        message.has_filenames = mapping->has_filenames;
        message.has_line_numbers = mapping->has_line_numbers;
        message.has_inline_frames = mapping->has_inline_frames;
        pack_record(packed, FIELD_MAPPING, &message.base, 10);
    }
}

static void pack_locations(const struct profile *p, const struct part *part, struct out *packed)
{
    AUTO_VEC VEC(Pb__Line) lines = {0};
    AUTO_VEC VEC(Pb__Line *) line_pointers = {0};
    for (size_t i = part->begin; i < part->end; i++) {
        const struct location *location = &p->locations.items[i];
        lines.len = line_pointers.len = 0;
        for_each_line (line, p, location) {
            Pb__Line message = PB__LINE__INIT;
            message.function_id = line->function + 1;
            message.line = line->number;
            message.column = line->column;
            vec_push(&lines, message);
        }
        vec_for_each (line, &lines)
            vec_push(&line_pointers, line);
        Pb__Location message = PB__LOCATION__INIT;
        message.id = i + 1;
        message.mapping_id = location->mapping == NO_INDEX ? 0 : location->mapping + 1;
        message.address = location->address;
        message.n_line = lines.len;
        message.line = line_pointers.items;
        message.is_folded = location->folded;
        pack_record(packed, FIELD_LOCATION, &message.base, 4 + 3 * lines.len);
    }
}

static void pack_functions(const struct profile *p, const struct part *part, struct out *packed)
{
    for (size_t i = part->begin; i < part->end; i++) {
        const struct function *function = &p->functions.items[i];
        Pb__Function message = PB__FUNCTION__INIT;
        message.id = i + 1;
        message.name = function->name;
        message.system_name = function->system_name;
        message.filename = function->file;
        message.start_line = function->start_line;
        pack_record(packed, FIELD_FUNCTION, &message.base, 5);
    }
}

static void pack_strings(const struct profile *p, const struct part *part, struct out *packed)
{
    AUTO_VEC VEC(ProtobufCBinaryData) strings = {0};
    for (size_t i = part->begin; i < part->end; i++) {
        const struct str text = profile_string(p, (string_id)i);
        vec_push(&strings, (ProtobufCBinaryData){text.len, (uint8_t *)text.ptr});
    }
    Pb__Profile message = PB__PROFILE__INIT;
    message.n_string_table = strings.len;
    message.string_table = strings.items;
    pack_profile(packed, &message);
}

static void compress_part(struct part *part, struct str packed, bool last)
{
    part->size = packed.len;
    part->crc = crc32_z(0, (const Bytef *)packed.ptr, packed.len);
    do {
        const struct str piece = str_take(packed, MAX_DEFLATE_INPUT);
        packed = str_drop(packed, piece.len);
        deflate_piece(piece, last && !packed.len, &part->compressed);
    } while (packed.len);
}

static void make_parts(void *context, unsigned worker, size_t begin, size_t end)
{
    (void)worker;
    const struct job *job = context;
    for (size_t i = begin; i < end; i++) {
        struct part *part = &job->parts.items[i];
        AUTO_OUT struct out packed = {0};
        part->pack(job->profile, part, &packed);
        compress_part(part, out_contents(&packed), i + 1 == job->parts.len);
    }
}

static void plan_parts(struct job *job, part_packer *pack, size_t count)
{
    for (size_t begin = 0; begin < count; begin += RECORDS_PER_PART)
        vec_push(&job->parts,
                 (struct part){pack, begin, .end = MIN(begin + RECORDS_PER_PART, count)});
}

static void out_le32(struct out *out, uint64_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        out_char(out, (char)(value >> shift));
}

static void write_gzip(const struct profile *p, struct out *out)
{
    struct job job = {.profile = p};
    plan_parts(&job, pack_header, 1);
    plan_parts(&job, pack_samples, p->samples.len);
    plan_parts(&job, pack_mappings, p->mappings.len);
    plan_parts(&job, pack_locations, p->locations.len);
    plan_parts(&job, pack_functions, p->functions.len);
    plan_parts(&job, pack_strings, pool_size(&p->strings));
    const size_t records = p->samples.len + p->locations.len;
    parallel_for(job.parts.len, 1, parallel_workers_for(records, 1000), make_parts, &job);

    out_str(out, STR("\x1f\x8b\x08\0\0\0\0\0\0\xff"));
    uLong crc = 0;
    size_t size = 0;
    vec_for_each (part, &job.parts) {
        out_str(out, out_contents(&part->compressed));
        crc = crc32_combine(crc, part->crc, (z_off_t)part->size);
        size += part->size;
        out_deinit(&part->compressed);
    }
    out_le32(out, crc);
    out_le32(out, size);
    vec_deinit(&job.parts);
}

static bool round_column(struct profile *p, size_t column, double scale)
{
    const amount denominator = amount_whole(p->columns.items[column].denominator);
    amount carry = {0}; /* over the denominator, so that a tie is seen to be one */
    for (size_t i = 0; scale != denominator.near && i < p->samples.len; i++) {
        vec_own(&p->values);
        int64_t *value = &sample_values(p, i)[column];
        const amount exact =
            amount_plus(amount_times(amount_whole(*value), amount_real(scale)), carry);
        if (*value && !amount_round(amount_over(exact, denominator), value))
            return false;
        carry = amount_minus(exact, amount_times(amount_whole(*value), denominator));
    }
    return true;
}

/* A filtered profile must not carry along the names and labels that were filtered out. */
static void keep_used_strings(struct profile *p, struct pool *used)
{
    AUTO_FREE uint32_t *ids = new_index_map(pool_size(&p->strings));
#define USE(id)                                                                                    \
    ((id) = ids[id] != NO_INDEX ? ids[id] : (ids[id] = pool_intern(used, profile_string(p, id))))
    vec_own(&p->columns);
    vec_for_each (column, &p->columns)
        USE(column->type), USE(column->unit);
    vec_own(&p->labels);
    AUTO_FREE bool *label_done = mem_zeroed(p->labels.len, sizeof *label_done);
    vec_for_each (sample, &p->samples)
        for_each_label (label, p, sample->labels)
            if (!label_done[label - p->labels.items]) {
                label_done[label - p->labels.items] = true;
                USE(label->key), USE(label->text), USE(label->unit);
            }
    vec_own(&p->mappings);
    vec_for_each (mapping, &p->mappings)
        USE(mapping->file), USE(mapping->build_id);
    vec_own(&p->functions);
    vec_for_each (function, &p->functions)
        USE(function->name), USE(function->system_name), USE(function->file);
    vec_own(&p->comments);
    vec_for_each (comment, &p->comments)
        USE(*comment);
    USE(p->period_type.type), USE(p->period_type.unit), USE(p->default_column);
    USE(p->drop_frames), USE(p->keep_frames), USE(p->doc_url);
#undef USE
}

static void keep_used_functions(struct profile *p)
{
    AUTO_FREE uint32_t *renumbered = new_index_map(p->functions.len);
    __typeof__(p->functions) functions = {0};
    __typeof__(p->lines) lines = {0};
    vec_for_each (location, &p->locations) {
        const size_t first = lines.len;
        for_each_line (line, p, location) {
            if (renumbered[line->function] == NO_INDEX) {
                renumbered[line->function] = (uint32_t)functions.len;
                vec_push(&functions, *line_function(p, line));
            }
            vec_push(&lines, (struct line){renumbered[line->function], line->column, line->number});
        }
        location->lines.first = (uint32_t)first;
    }
    vec_deinit(&p->functions);
    vec_deinit(&p->lines);
    p->functions = functions;
    p->lines = lines;
}

bool profile_write(const struct profile *profile, double scale, struct out *out, struct error *err)
{
    AUTO_PROFILE struct profile copy;
    profile_init_view(&copy, profile);
    for (size_t column = 0; column < copy.columns.len; column++)
        if (!round_column(&copy, column, scale))
            return fail(err, OVERFLOW_FAULT);
    profile_renumber_locations(&copy);
    keep_used_functions(&copy);
    struct pool used;
    pool_init(&used);
    keep_used_strings(&copy, &used);
    pool_deinit(&copy.strings);
    copy.strings = used;
    write_gzip(&copy, out);
    return true;
}
