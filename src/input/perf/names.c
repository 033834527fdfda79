#include "input/perf/names.h"

#include "input/format.h"
#include "profile/jit_names.h"
#include "util/path.h"

enum { RUST_HASH_LENGTH = sizeof "::h0123456789abcdef" - 1 };

static bool has_rust_hash(struct str name)
{
    struct str tail = str_drop(name, name.len - MIN(name.len, RUST_HASH_LENGTH));
    return name.len > RUST_HASH_LENGTH && scan(&tail, "::h%x", &(uint64_t){0}) && !tail.len;
}

/*
 * Some builds of perf take Rust's older symbols for C++, and leave their escapes and their hash.
 * Putting the symbol back together lets the real demangler finish.
 */
static struct str rust_symbol(struct str name, struct out *scratch)
{
    out_puts(scratch, "_ZN");
    while (name.len) {
        const char *end = str_find(name, STR("::"));
        const struct str part = end ? str_between(name.ptr, end) : name;
        out_uint(scratch, part.len, 0);
        out_str(scratch, part);
        name = str_drop(name, part.len + strlen("::"));
    }
    out_char(scratch, 'E');
    return out_contents(scratch);
}

/* In Rust's names the brackets are what tells one function from another. */
static bool is_cxx(struct str name)
{
    static const char *const rust[] = {" as ", "{{",  "{closure",      "<impl ",
                                       "<T>",  "<T,", "drop_in_place<"};
    for (size_t i = 0; i < COUNT_OF(rust); i++)
        if (str_find(name, str_of(rust[i])))
            return false;
    return name.ptr[0] != '<' && (str_find(name, STR("::")) || str_find(name, STR("<")));
}

/* The length of the brackets that start `text` and of what they hold, or 0 if they never close. */
static size_t group_length(struct str text)
{
    size_t depth = 0;
    for (size_t at = 0; at < text.len; at++) {
        const char c = text.ptr[at];
        if (c == '<' || c == '(' || c == '{')
            depth++;
        else if ((c == ')' || c == '}' || (c == '>' && text.ptr[at - 1] != '-')) && !--depth)
            return at + 1;
    }
    return 0;
}

/* The length of a part of a name that has brackets of its own, if one starts `text`. */
static size_t kept_length(struct str text, bool starts_part)
{
    static const char *const parts[] = {"(anonymous namespace)", "operator()", "operator<=>",
                                        "operator<<", "operator<"};
    for (size_t i = 0; starts_part && i < COUNT_OF(parts); i++)
        if (str_starts_with(text, str_of(parts[i])))
            return strlen(parts[i]);
    return starts_part && (text.ptr[0] == '{' || text.ptr[0] == '<') ? group_length(text) : 0;
}

/* Without template arguments and parameters, as the demangler would have left it. */
static struct str simplified(struct str name, struct out *scratch)
{
    for (bool starts_part = true; name.len;) {
        const size_t kept = kept_length(name, starts_part);
        const bool opens = !kept && (name.ptr[0] == '<' || name.ptr[0] == '(');
        const size_t dropped = opens ? group_length(name) : 0;
        const struct str next = str_take(name, kept ? kept : opens ? name.len : 1);
        if (!dropped)
            out_str(scratch, next);
        name = str_drop(name, dropped ? dropped : next.len);
        starts_part = !dropped && str_is(next, ":");
        if (dropped)
            str_consume(&name, STR(" const"));
    }
    return trim_end(out_contents(scratch));
}

static uint32_t native_function(struct builder *builder, struct str name, struct out *scratch)
{
    if (has_rust_hash(name)) {
        const bool is_unescaped = str_find(name, STR("<")) || str_find(name, STR("{"));
        name =
            is_unescaped ? str_take(name, name.len - RUST_HASH_LENGTH) : rust_symbol(name, scratch);
        return printed_function(builder, name, STR(""));
    }
    const struct str simple = is_cxx(name) ? simplified(name, scratch) : name;
    if (str_equal(simple, name))
        return printed_function(builder, name, STR(""));
    return builder_function(builder,
                            (struct function){.name = builder_string(builder, simple),
                                              .system_name = builder_string(builder, name)});
}

struct line perf_frame_line(struct builder *builder, const struct perf_frame *frame)
{
    AUTO_OUT struct out scratch = {0};
    if (!frame->symbol.len) {
        const struct str object = frame->object.len ? path_base(frame->object) : STR("unknown");
        out_printf(&scratch, object.ptr[0] == '[' ? "%.*s" : "[%.*s]", STR_ARG(object));
        return (struct line){printed_function(builder, out_contents(&scratch), STR(""))};
    }
    if (!is_jit_map(frame->object) && !is_jit_binary(frame->object))
        return (struct line){native_function(builder, frame->symbol, &scratch)};
    const struct jit_name name = jit_name_parse(frame->symbol, &scratch);
    const struct function function = {.name = builder_string(builder, name.function),
                                      .file = builder_string(builder, name.file),
                                      .start_line = name.line};
    return (struct line){builder_function(builder, function), .number = name.line};
}
