/* The records that cprof reads straight off the wire are what protobuf-c makes of the same bytes.
 */
#include "check.h"
#include "input/input.h"
#include "proto/profile.pb-c.h"
#include "util/out.h"

enum { RECORDS = 50, STRINGS = 20 };

static uint64_t seed;

/* Of a random length, so that every size of varint occurs. */
static uint64_t random_number(void)
{
    return random_next(&seed) >> random_below(&seed, 64);
}

static void put_varint(struct out *out, uint64_t value)
{
    for (; value > 127; value >>= 7)
        out_char(out, (char)(value | 128));
    out_char(out, (char)value);
}

static void put_number(struct out *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

/* Empties `body`. */
static void put_bytes(struct out *out, unsigned field, struct out *body)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, body->len);
    out_str(out, out_contents(body));
    out_clear(body);
}

/* Writes the values in runs, some packed and some not, with unknown fields between them. */
static void put_repeated(struct out *out, unsigned field, const uint64_t *values, size_t count)
{
    AUTO_OUT struct out run = {0};
    for (size_t i = 0; i < count; i++) {
        if (!run.len && random_below(&seed, 8) == 0)
            put_number(out, field, values[i]);
        else
            put_varint(&run, values[i]);
        if (i + 1 == count || random_below(&seed, 60) == 0) {
            put_bytes(out, field, &run);
            put_number(out, 40, random_number());
        }
    }
}

static void put_records(struct out *file, const uint64_t *ids, size_t i)
{
    AUTO_OUT struct out record = {0}, inner = {0};
    put_number(&record, 5, random_below(&seed, 100000));
    put_number(&record, 1, ids[i]);
    for (unsigned field = 2; field <= 4; field++)
        put_number(&record, field, 1 + random_below(&seed, STRINGS - 1));
    put_bytes(file, 5, &record);

    for (size_t lines = random_below(&seed, 4); lines--;) {
        put_number(&inner, 2, random_number());
        put_number(&inner, 1, ids[random_below(&seed, RECORDS)]);
        put_number(&inner, 3, random_below(&seed, 1000));
        put_bytes(&record, 4, &inner);
    }
    put_number(&record, 3, random_number());
    put_number(&record, 5, random_below(&seed, 2));
    put_number(&record, 1, ids[i]);
    put_bytes(file, 4, &record);

    uint64_t stack[150];
    const size_t depth = random_below(&seed, COUNT_OF(stack));
    for (size_t j = 0; j < depth; j++)
        stack[j] = ids[random_below(&seed, RECORDS)];
    put_repeated(&record, 2, (uint64_t[]){random_number(), -random_number()}, 2);
    put_repeated(&record, 1, stack, depth);
    put_number(&inner, 1, 1 + random_below(&seed, STRINGS - 1));
    put_number(&inner, 2 + (unsigned)random_below(&seed, 3), 1 + random_below(&seed, STRINGS - 1));
    put_bytes(&record, 3, &inner);
    put_bytes(file, 2, &record);
}

static void make_file(struct out *file)
{
    uint64_t ids[RECORDS];
    const uint64_t style = random_below(&seed, 3);
    for (size_t i = 0; i < RECORDS; i++)
        ids[i] = (style == 0   ? 0
                  : style == 1 ? random_number() >> 36 << 6
                               : random_number() << 6) |
                 (i + 1);
    AUTO_OUT struct out body = {0};
    put_bytes(file, 1, &body);
    put_bytes(file, 1, &body);
    for (size_t i = 0; i < RECORDS; i++)
        put_records(file, ids, i);
    for (int i = 0; i < STRINGS; i++) {
        out_repeat(&body, 's', (size_t)i); /* so a string's length is its index */
        put_bytes(file, 6, &body);
    }
}

static int64_t index_of(const struct profile *p, string_id id)
{
    return (int64_t)profile_string(p, id).len;
}

static void compare_records(const struct profile *p, const Pb__Profile *expected, size_t i)
{
    const struct function *function = &p->functions.items[i];
    const Pb__Function *f = expected->function[i];
    CHECK(index_of(p, function->name) == f->name &&
              index_of(p, function->system_name) == f->system_name &&
              index_of(p, function->file) == f->filename && function->start_line == f->start_line,
          "function %zu", i);

    const struct location *location = &p->locations.items[i];
    const Pb__Location *l = expected->location[i];
    CHECK(location->id == l->id && location->address == l->address &&
              location->folded == l->is_folded && location->lines.count == l->n_line,
          "location %zu", i);
    Pb__Line *const *next_line = l->line;
    for_each_line (line, p, location) {
        const Pb__Line *want = *next_line++;
        CHECK(expected->function[line->function]->id == want->function_id &&
                  line->number == want->line && line->column == want->column,
              "a line of location %zu", i);
    }

    const struct sample *sample = &p->samples.items[i];
    const Pb__Sample *s = expected->sample[i];
    CHECK(sample->stack.count == s->n_location_id && !memcmp(sample_values(p, i), s->value, 16),
          "sample %zu", i);
    const uint64_t *next_id = s->location_id;
    for_each_frame (frame, p, sample)
        CHECK(p->locations.items[*frame].id == *next_id++, "a frame of sample %zu", i);
    CHECK(p->label_sets.items[sample->labels].count == 1, "labels of sample %zu", i);
    for_each_label (label, p, sample->labels)
        CHECK(index_of(p, label->key) == s->label[0]->key &&
                  index_of(p, label->text) == s->label[0]->str &&
                  label->number == s->label[0]->num &&
                  index_of(p, label->unit) == s->label[0]->num_unit,
              "the label of sample %zu", i);
}

int main(void)
{
    for (int round = 0; round < 200; round++) {
        AUTO_OUT struct out file = {0};
        make_file(&file);
        Pb__Profile *expected = pb__profile__unpack(NULL, file.len, (const uint8_t *)file.data);
        AUTO_PROFILE struct profile profile = {0};
        struct error err = {""};
        CHECK(expected && input_read(source_from_memory(out_contents(&file)),
                                     (struct input_options){0}, &profile, &err),
              "round %d: %s", round, err.message);
        CHECK(profile.samples.len == RECORDS && profile.locations.len == RECORDS, "round %d",
              round);
        for (size_t i = 0; i < RECORDS; i++)
            compare_records(&profile, expected, i);
        pb__profile__free_unpacked(expected, NULL);
    }
    return 0;
}
