#include "profile/jit_names.h"

#include "util/path.h"
#include "util/scan.h"

bool is_jit_map(struct str path)
{
    struct str name = path_base(path);
    return scan(&name, "perf-%d.map", &(int64_t){0}) && !name.len;
}

struct str js_short_path(struct str path)
{
    const struct str packages = STR("/node_modules/");
    struct str rest = path;
    for (const char *at; (at = str_find(rest, packages));)
        rest = str_between(at + packages.len, str_end(rest));
    const bool keeps_folders = rest.len < path.len || str_starts_with(path, STR("node:"));
    return keeps_folders || !path.len ? rest : path_base(path);
}

struct str js_anonymous_name(struct str file, int64_t line, int64_t column, struct out *scratch)
{
    out_clear(scratch);
    out_puts(scratch, "(anonymous");
    if (file.len || line)
        out_printf(scratch, " %.*s:%jd", STR_ARG(file), (intmax_t)line);
    if (line && column)
        out_printf(scratch, ":%jd", (intmax_t)column);
    out_char(scratch, ')');
    return out_contents(scratch);
}

bool is_jit_binary(struct str path)
{
    struct str name = path_base(path);
    return scan(&name, "jitted-%d-%d.so", &(int64_t){0}, &(int64_t){0}) && !name.len;
}

/* A function's name may hold spaces, as in "get size", and so may its script's. */
static const char *space_before_script(struct str text)
{
    static const char *const starts[] = {" /", " file://", " node:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *found = str_find(text, str_of(starts[i]));
        if (found)
            return found;
    }
    return memrchr(text.ptr, ' ', text.len);
}

/* "JS:*parse /srv/app.js:12:15". The sign tells which of V8's compilers made the code. */
static bool parse_v8(struct str text, struct jit_name *name, struct out *scratch)
{
    static const char *const kinds[] = {"JS",     "LazyCompile", "Function", "InterpretedFunction",
                                        "Script", "Eval"};
    struct str kind, place;
    bool known = false;
    str_cut(text, ':', &kind, &text);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        known |= str_is(kind, kinds[i]);
    int64_t line, column;
    if (!known || !split_file_line(text, &place, &column) ||
        !split_file_line(place, &place, &line) || line > INT32_MAX)
        return false;
    while (place.len && strchr("~^+*'", place.ptr[0]))
        place = str_drop(place, 1);
    const char *space = space_before_script(place);
    if (!space)
        return false;
    *name = (struct jit_name){str_between(place.ptr, space), str_between(space + 1, str_end(place)),
                              (int32_t)line};
    str_consume(&name->file, STR("file://"));
    if (!name->function.len)
        name->function = js_anonymous_name(js_short_path(name->file), line, column, scratch);
    return true;
}

/* "py::Parser.parse:/srv/app.py". */
static bool parse_python(struct str text, struct jit_name *name)
{
    *name = (struct jit_name){0};
    return str_consume(&text, STR("py::")) && str_cut(text, ':', &name->function, &name->file) &&
           name->function.len;
}

/* "int java.lang.String.indexOf(int, int)", from the JVM's own Compiler.perfmap. */
static bool parse_java(struct str text, struct jit_name *name)
{
    struct str type, method, parameters;
    if (!str_ends_with(text, STR(")")) || !str_cut(text, '(', &method, &parameters) ||
        !str_cut(method, ' ', &type, &method) || !str_find(method, STR(".")) ||
        str_find(method, STR(" ")) || str_find(text, STR(":")))
        return false;
    *name = (struct jit_name){method, STR("")};
    return true;
}

struct jit_name jit_name_parse(struct str text, struct out *scratch)
{
    out_clear(scratch);
    struct jit_name name;
    return parse_v8(text, &name, scratch) || parse_python(text, &name) || parse_java(text, &name)
               ? name
               : (struct jit_name){text, STR("")};
}
