/* Turns the ids and string indices of a decoded profile.proto into checked indices. */
#include "input/proto/proto.h"
#include "proto/profile.pb-c.h"

struct linker {
    struct proto_reader *reader;
    struct profile *profile;
    const char *bad_string_owner; /* the first kind of record with an index out of range */
    uint64_t bad_string;
};

static string_id link_string(struct linker *l, int64_t index, const char *owner)
{
    if (likely((uint64_t)index < l->reader->strings.len))
        return l->reader->strings.items[index];
    if (index && !l->bad_string_owner) {
        l->bad_string_owner = owner;
        l->bad_string = (uint64_t)index;
    }
    return 0;
}

static bool check_strings(const struct linker *l, struct error *err)
{
    if (!l->bad_string_owner)
        return true;
    if (l->bad_string >= NO_INDEX)
        return fail(err, "%s has a negative or huge string index", l->bad_string_owner);
    return fail(err, "%s has string index %ju, but the string table has %zu entries",
                l->bad_string_owner, (uintmax_t)l->bad_string, l->reader->strings.len);
}

static void link_header(struct linker *l, const Pb__Profile *header)
{
    struct profile *p = l->profile;
    for (size_t i = 0; i < header->n_sample_type; i++) {
        const Pb__ValueType *type = header->sample_type[i];
        vec_push(&p->columns, (struct column){link_string(l, type->type, "a sample type"),
                                              link_string(l, type->unit, "a sample type"), 1});
    }
    for (size_t i = 0; i < header->n_mapping; i++) {
        const Pb__Mapping *m = header->mapping[i];
        id_declare(&l->reader->mappings, m->id);
        vec_push(&p->mappings,
                 (struct mapping){m->id, m->memory_start, m->memory_limit, m->file_offset,
                                  link_string(l, m->filename, "a mapping"),
                                  link_string(l, m->build_id, "a mapping"), m->has_functions,
                                  m->has_filenames, m->has_line_numbers, m->has_inline_frames});
    }
    for (size_t i = 0; i < header->n_comment; i++)
        vec_push(&p->comments, link_string(l, header->comment[i], "a comment"));
    if (header->period_type) {
        p->period_type.type = link_string(l, header->period_type->type, "the period type");
        p->period_type.unit = link_string(l, header->period_type->unit, "the period type");
    }
    p->period = header->period;
    p->time_nanos = header->time_nanos;
    p->duration_nanos = header->duration_nanos;
    p->default_column = link_string(l, header->default_sample_type, "default_sample_type");
    p->drop_frames = link_string(l, header->drop_frames, "drop_frames");
    p->keep_frames = link_string(l, header->keep_frames, "keep_frames");
    p->doc_url = link_string(l, header->doc_url, "doc_url");
}

static void link_functions(struct linker *l)
{
    vec_for_each (function, &l->profile->functions) {
        function->name = link_string(l, function->name, "a function");
        function->system_name = link_string(l, function->system_name, "a function");
        function->file = link_string(l, function->file, "a function");
    }
}

static void link_labels(struct linker *l)
{
    struct profile *p = l->profile;
    vec_for_each (set, &p->label_sets) {
        uint32_t kept = 0;
        span_for_each (label, &p->labels, *set) {
            label->key = link_string(l, label->key, "a label");
            label->text = link_string(l, label->text, "a label");
            label->unit = link_string(l, label->unit, "a label");
            /* The format cannot tell a bare 0 or an empty text from no value at all. */
            if (label->text || label->number || label->unit)
                p->labels.items[set->first + kept++] = *label;
        }
        set->count = kept;
    }
    builder_sort_label_sets(l->reader->builder);
}

static bool link_locations(const struct linker *l, struct error *err)
{
    const struct proto_reader *r = l->reader;
    vec_for_each (location, &l->profile->locations) {
        /* Real producers name mappings that they never write, and nothing depends on one. */
        location->mapping = id_resolve(&r->mappings, location->mapping);
        for_each_line (line, l->profile, location) {
            const uint32_t function = id_resolve(&r->functions, line->function);
            if (function == NO_INDEX)
                return fail(err, "location %ju refers to function %ju, which is missing",
                            (uintmax_t)location->id,
                            id_of_reference(&r->functions, line->function));
            line->function = function;
        }
    }
    return true;
}

static bool link_samples(const struct linker *l, struct error *err)
{
    const struct proto_reader *r = l->reader;
    const struct profile *p = l->profile;
    const size_t width = p->columns.len;
    const size_t found = r->first_value_count != width ? r->first_value_count : r->odd_value_count;
    if (p->samples.len && (found != width || !width))
        return fail(err, "a sample has %zu value%s, but there are %zu sample types", found,
                    found == 1 ? "" : "s", width);
    if (!r->locations.shuffled && r->highest_frame < r->locations.count)
        return true;
    vec_for_each (frame, &p->frames) {
        const uint32_t location = id_resolve(&r->locations, *frame);
        if (location == NO_INDEX)
            return fail(err, "a sample refers to location %ju, which is missing",
                        id_of_reference(&r->locations, *frame));
        *frame = location;
    }
    return true;
}

static bool link_all(struct proto_reader *r, struct error *err)
{
    if (r->strings.len && r->strings.items[0] != 0)
        return fail(err, "the first entry of the string table is not empty");
    const struct str bytes = out_contents(&r->header);
    Pb__Profile *header = pb__profile__unpack(NULL, bytes.len, (const uint8_t *)bytes.ptr);
    if (!header)
        return fail(err, "a sample type or a mapping is damaged");
    struct linker l = {.reader = r, .profile = &r->builder->profile};
    link_header(&l, header);
    pb__profile__free_unpacked(header, NULL);
    link_functions(&l);
    link_labels(&l);
    return check_strings(&l, err) && id_space_seal(&r->mappings, err) &&
           id_space_seal(&r->functions, err) && id_space_seal(&r->locations, err) &&
           link_locations(&l, err) && link_samples(&l, err);
}

bool proto_link(struct proto_reader *reader, struct error *err)
{
    /*
     * Protobuf lets any field be repeated, so a repeat only explains a failure. But a second time
     * of recording can only mean a second profile.
     */
    const uint32_t single_fields =
        1U << FIELD_TIME | 1U << FIELD_DURATION | 1U << FIELD_PERIOD_TYPE;
    if (!(reader->repeated_fields & 1U << FIELD_TIME) && link_all(reader, err))
        return true;
    if (reader->repeated_fields & single_fields)
        error_set(err,
                  "two profiles are concatenated here; give them as separate files to merge them");
    return false;
}
