#include "input/jfr/java.h"

#include "input/format.h"
#include "util/out.h"
#include "util/scan.h"

/* The JDK records at most 2,048 frames, and so by default does async-profiler. */
enum { MAX_JAVA_DEPTH = 1 << 16 };
/* Each method's name repeats that of its class, which the file has only once. */
enum { MAX_NAMES_SIZE = 256 << 20 };

enum purpose { AS_THREAD = 1, AS_CLASS, AS_METHOD, AS_STACK };

struct java_method {
    uint32_t function, mapping;
};

void java_deinit(struct java *java)
{
    key_set_deinit(&java->libraries);
    vec_deinit(&java->methods);
    vec_deinit(&java->stacks);
    vec_deinit(&java->frames);
}

void java_start_chunk(struct java *java)
{
    java->methods.len = java->stacks.len = java->frames.len = java->names_size = 0;
}

typedef uint32_t converter(struct java *java, struct jfr_chunk *chunk,
                           const struct jfr_record *record);

/* Converts a constant only the first time. An object that is missing converts as one with no
 * fields. */
static ALWAYS_INLINE uint32_t convert(struct java *java, struct jfr_chunk *chunk,
                                      struct jfr_object object, enum purpose purpose,
                                      converter *make)
{
    if (likely(object.memo && object.memo->purpose == purpose))
        return object.memo->result;
    struct jfr_record record;
    jfr_unpack(chunk, object.type, &object.bytes, &record);
    const uint32_t result = make(java, chunk, &record);
    if (object.memo)
        *object.memo = (struct jfr_memo){purpose, result};
    return result;
}

static struct str text_of(struct java *java, struct jfr_chunk *chunk,
                          const struct jfr_record *record, enum jfr_role role)
{
    struct pool *strings = &java->builder->profile.strings;
    return pool_get(strings, jfr_text(chunk, record, role, strings));
}

static uint32_t make_thread(struct java *java, struct jfr_chunk *chunk,
                            const struct jfr_record *thread)
{
    const struct str name = text_of(java, chunk, thread, ROLE_JAVA_NAME);
    const struct str known = name.len ? name : text_of(java, chunk, thread, ROLE_OS_NAME);
    /* Virtual threads have no name unless they are given one. */
    return builder_string(java->builder, known.len || !thread->roles ? known : STR("(unnamed)"));
}

string_id java_thread(struct java *java, struct jfr_chunk *chunk, const struct jfr_record *event)
{
    return convert(java, chunk, jfr_object(chunk, event, ROLE_THREAD), AS_THREAD, make_thread);
}

/*
 * The JVM names a class that it generates with a counter, an address or a hash, which differ from
 * run to run: Shop$$Lambda$14+0x00007f3c.2048 or LambdaForm$MH/0x00007f3c.
 */
static struct str without_serial(struct str name)
{
    const struct str lambda = STR("$$Lambda");
    const char *found = str_find(name, lambda);
    if (found)
        return str_between(name.ptr, found + lambda.len);
    for (size_t i = 1; i < name.len; i++)
        if (is_digit(name.ptr[i]) && strchr("+/.", name.ptr[i - 1]))
            return str_take(name, i - 1);
    return name;
}

/* From the JVM's spelling to Java's: [[Ljava/util/Map$Entry; is java.util.Map$Entry[][]. */
static void write_class(struct out *out, struct str name)
{
    static const char *const primitives[] = {"Bbyte", "Cchar", "Ddouble", "Ffloat",
                                             "Iint",  "Jlong", "Sshort",  "Zboolean"};
    size_t dimensions = 0;
    while (str_consume(&name, STR("[")))
        dimensions++;
    if (dimensions && str_ends_with(name, STR(";")) && str_consume(&name, STR("L")))
        name.len--;
    else
        for (size_t i = 0; dimensions && name.len == 1 && i < COUNT_OF(primitives); i++)
            if (name.ptr[0] == primitives[i][0])
                name = str_of(primitives[i] + 1);
    name = without_serial(name);
    for (size_t i = 0; i < name.len; i++)
        out_char(out, name.ptr[i] == '/' ? '.' : name.ptr[i]);
    while (dimensions--)
        out_puts(out, "[]");
}

static uint32_t make_class(struct java *java, struct jfr_chunk *chunk,
                           const struct jfr_record *class)
{
    AUTO_OUT struct out name = {0};
    write_class(&name, text_of(java, chunk, class, ROLE_NAME));
    return builder_string(java->builder, out_contents(&name));
}

string_id java_class(struct java *java, struct jfr_chunk *chunk, const struct jfr_record *event)
{
    if (!jfr_value(event, ROLE_CLASS))
        return 0;
    return convert(java, chunk, jfr_object(chunk, event, ROLE_CLASS), AS_CLASS, make_class);
}

/* A recording names no files, but Java names a file after its package and outermost class. */
static void write_file(struct out *out, struct str class)
{
    if (without_serial(class).len < class.len)
        return;
    for (size_t i = 0; i < class.len; i++) {
        if (class.ptr[i] == '$' && i && !strchr("/.", class.ptr[i - 1]))
            break;
        out_char(out, class.ptr[i] == '.' ? '/' : class.ptr[i]);
    }
    out_puts(out, class.len ? ".java" : "");
}

static uint32_t library_mapping(struct java *java, struct str library)
{
    struct profile *p = &java->builder->profile;
    if (!library.len)
        return 0;
    const string_id file = builder_string(java->builder, library);
    const uint32_t at = 1 + key_set_add(&java->libraries, file);
    if (at == p->mappings.len)
        vec_push(&p->mappings, (struct mapping){.id = at + 1, .file = file, .has_functions = true});
    return at;
}

static uint32_t make_method(struct java *java, struct jfr_chunk *chunk,
                            const struct jfr_record *record)
{
    const struct str class = text_of(java, chunk, record, ROLE_TYPE);
    const struct str method = text_of(java, chunk, record, ROLE_NAME);
    /* async-profiler gives native code a descriptor that Java cannot have, and its library as
     * class. */
    const bool is_native =
        method.len && str_ends_with(text_of(java, chunk, record, ROLE_DESCRIPTOR), STR(")L;"));
    AUTO_OUT struct out name = {0}, file = {0};
    if (!is_native) {
        write_class(&name, class);
        write_file(&file, class);
    }
    out_puts(&name, name.len && method.len ? "." : !name.len && !method.len ? "[unknown]" : "");
    out_str(&name, method);
    if ((java->names_size += class.len + method.len) > MAX_NAMES_SIZE)
        chunk->fault = "the names of a chunk's methods take more than the limit of 256 MiB";
    vec_push(&java->methods,
             (struct java_method){
                 printed_function(java->builder, out_contents(&name), out_contents(&file)),
                 is_native ? library_mapping(java, class) : 0});
    return (uint32_t)java->methods.len - 1;
}

static uint32_t locate(struct java *java, struct jfr_chunk *chunk, const struct jfr_record *frame)
{
    const uint32_t at =
        convert(java, chunk, jfr_object(chunk, frame, ROLE_METHOD), AS_METHOD, make_method);
    const struct java_method method = java->methods.items[at];
    const struct line line = {method.function, .number = MAX(jfr_number(frame, ROLE_LINE), 0)};
    return builder_location(java->builder, (struct location){.mapping = method.mapping}, &line, 1);
}

static uint32_t make_stack(struct java *java, struct jfr_chunk *chunk,
                           const struct jfr_record *record)
{
    struct java_stack stack = {{(uint32_t)java->frames.len}, jfr_number(record, ROLE_TRUNCATED)};
    const struct jfr_value *frames = jfr_value(record, ROLE_FRAMES);
    if (frames && frames->field->is_array && !frames->field->is_key) {
        struct cursor c = {frames->at, chunk->end, &chunk->fault};
        const size_t depth = jfr_count(chunk, &c);
        if (depth > MAX_JAVA_DEPTH)
            cursor_fail(&c, "a stack is deeper than the limit of 65536 frames");
        for (; stack.frames.count < depth && !chunk->fault; stack.frames.count++) {
            struct jfr_record frame;
            jfr_unpack(chunk, frames->field->type, &c, &frame);
            vec_push(&java->frames, locate(java, chunk, &frame));
        }
    }
    vec_push(&java->stacks, stack);
    return (uint32_t)java->stacks.len - 1;
}

const struct java_stack *java_stack(struct java *java, struct jfr_chunk *chunk,
                                    const struct jfr_record *event)
{
    const struct jfr_object object = jfr_object(chunk, event, ROLE_STACK);
    if (!object.type)
        return NULL;
    const uint32_t at = convert(java, chunk, object, AS_STACK, make_stack);
    return &java->stacks.items[at];
}
