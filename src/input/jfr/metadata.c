/* A chunk's metadata is a tree like XML's, in which each `class` element has `field` elements. */
#include "input/jfr/chunk.h"

/* Recorders write five levels. */
enum { MAX_ELEMENT_DEPTH = 32 };

static const struct {
    const char *name;
    struct jfr_type type;
} known_types[] = {
    {"boolean", {SHAPE_INTEGER, .size = 1}},
    {"byte", {SHAPE_INTEGER, .size = 1}},
    {"char", {SHAPE_INTEGER, .size = 2}},
    {"short", {SHAPE_INTEGER, .size = 2}},
    {"int", {SHAPE_INTEGER, .size = 4}},
    {"long", {SHAPE_INTEGER, .size = 8}},
    {"float", {SHAPE_FIXED, .size = 4}},
    {"double", {SHAPE_FIXED, .size = 8}},
    {"java.lang.String", {SHAPE_STRING}},
    {"jdk.ActiveSetting", {.kind = KIND_SETTING}},
    {"jdk.CPUTimeSample", {.kind = KIND_CPU_TIME}},
    {"jdk.ExecutionSample", {.kind = KIND_EXECUTION}},
    {"jdk.JavaMonitorEnter", {.kind = KIND_WAIT}},
    {"jdk.ObjectAllocationInNewTLAB", {.kind = KIND_TLAB}},
    {"jdk.ObjectAllocationOutsideTLAB", {.kind = KIND_TLAB}},
    {"jdk.ObjectAllocationSample", {.kind = KIND_ALLOCATION}},
    {"jdk.ThreadPark", {.kind = KIND_WAIT}},
    {"profiler.WallClockSample", {.kind = KIND_WALL_CLOCK}},
};

static const struct {
    const char *name;
    enum jfr_role role;
} known_fields[] = {
    {"allocationSize", ROLE_ALLOCATION_SIZE},
    {"descriptor", ROLE_DESCRIPTOR},
    {"duration", ROLE_DURATION},
    {"eventThread", ROLE_THREAD},
    {"frames", ROLE_FRAMES},
    {"id", ROLE_ID},
    {"javaName", ROLE_JAVA_NAME},
    {"lineNumber", ROLE_LINE},
    {"method", ROLE_METHOD},
    {"monitorClass", ROLE_CLASS},
    {"name", ROLE_NAME},
    {"objectClass", ROLE_CLASS},
    {"osName", ROLE_OS_NAME},
    {"parkedClass", ROLE_CLASS},
    {"sampledThread", ROLE_THREAD},
    {"samples", ROLE_SAMPLES},
    {"samplingPeriod", ROLE_PERIOD},
    {"stackTrace", ROLE_STACK},
    {"startTime", ROLE_START},
    {"state", ROLE_STATE},
    {"string", ROLE_VALUE},
    {"tlabSize", ROLE_TLAB_SIZE},
    {"truncated", ROLE_TRUNCATED},
    {"type", ROLE_TYPE},
    {"value", ROLE_VALUE},
    {"weight", ROLE_WEIGHT},
};

struct metadata {
    struct jfr_chunk *chunk;
    struct cursor c;
    struct pool pool;
    index_vec strings; /* the metadata's table of them, as ids in `pool` */
    VEC(int64_t)
    field_types; /* the id for each of the chunk's fields, which may be declared later */
};

struct attributes {
    struct str name;
    int64_t id, type_id;
    bool is_array, is_key;
};

static struct str read_word(struct metadata *m)
{
    const uint64_t at = (uint64_t)jfr_integer(m->chunk, &m->c, 4);
    if (at < m->strings.len)
        return pool_get(&m->pool, m->strings.items[at]);
    cursor_fail(&m->c, "the metadata refers to a string that it does not have");
    return STR("");
}

static struct attributes read_attributes(struct metadata *m)
{
    struct attributes found = {STR(""), .id = -1, .type_id = -1};
    for (size_t left = jfr_count(m->chunk, &m->c); left; left--) {
        const struct str key = read_word(m), value = read_word(m);
        if (str_is(key, "name"))
            found.name = value;
        else if (str_is(key, "id"))
            str_to_int(value, &found.id);
        else if (str_is(key, "class"))
            str_to_int(value, &found.type_id);
        else if (str_is(key, "dimension"))
            found.is_array = !str_is(value, "0");
        else if (str_is(key, "constantPool"))
            found.is_key = str_is(value, "true");
    }
    return found;
}

static void add_type(struct metadata *m, const struct attributes *attributes)
{
    struct jfr_chunk *chunk = m->chunk;
    if (key_set_add(&chunk->type_ids, (uint64_t)attributes->id) != chunk->types.len) {
        cursor_fail(&m->c, "two types have one id");
        return;
    }
    struct jfr_type type = {0};
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (str_is(attributes->name, known_types[i].name))
            type = known_types[i].type;
    type.fields.first = (uint32_t)chunk->fields.len;
    vec_push(&chunk->types, type);
}

static void add_field(struct metadata *m, const struct attributes *attributes)
{
    struct jfr_field field = {.is_array = attributes->is_array, .is_key = attributes->is_key};
    for (size_t i = 0; i < COUNT_OF(known_fields); i++)
        if (str_is(attributes->name, known_fields[i].name))
            field.role = known_fields[i].role;
    vec_push(&m->chunk->fields, field);
    vec_push(&m->field_types, attributes->type_id);
    vec_last(&m->chunk->types).fields.count++;
}

static void read_element(struct metadata *m, struct str parent, unsigned depth)
{
    const struct str tag = read_word(m);
    const struct attributes attributes = read_attributes(m);
    if (depth > MAX_ELEMENT_DEPTH)
        cursor_fail(&m->c, "the metadata nests too deeply");
    else if (str_is(tag, "class"))
        add_type(m, &attributes);
    else if (str_is(tag, "field") && str_is(parent, "class"))
        add_field(m, &attributes);
    for (size_t left = jfr_count(m->chunk, &m->c); left && !m->chunk->fault; left--)
        read_element(m, tag, depth + 1);
}

void jfr_read_metadata(struct jfr_chunk *chunk, struct cursor c)
{
    struct metadata m = {chunk, c};
    pool_init(&m.pool);
    /* Its time, its duration and its version. */
    for (int i = 0; i < 3; i++)
        jfr_integer(chunk, &m.c, 8);
    for (size_t left = jfr_count(chunk, &m.c); left; left--)
        vec_push(&m.strings, jfr_string(chunk, &m.c, &m.pool));
    read_element(&m, STR(""), 0);
    for (size_t i = 0; i < m.field_types.len; i++)
        if (!(chunk->fields.items[i].type = jfr_type_of(chunk, m.field_types.items[i])))
            cursor_fail(&m.c, "a field is of a type that the metadata does not have");
    pool_deinit(&m.pool);
    vec_deinit(&m.strings);
    vec_deinit(&m.field_types);
}
