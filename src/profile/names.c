#include "profile/names.h"

#include <ctype.h>

#include "util/path.h"

#define ANONYMOUS STR("(anonymous namespace)")

/* The byte at `at`, or NUL past the end, as the <ctype.h> functions want it. */
static int byte_at(struct str s, size_t at)
{
    return at < s.len ? (unsigned char)s.ptr[at] : 0;
}

/* Where the run of letters, digits, '_' and `extra` that starts at `at` ends. */
static size_t word_end(struct str s, size_t at, const char *extra)
{
    for (int c; (c = byte_at(s, at)) && (isalnum(c) || c == '_' || strchr(extra, c));)
        at++;
    return at;
}

static size_t identifier_end(struct str s, size_t at)
{
    return isdigit(byte_at(s, at)) ? at : word_end(s, at, "");
}

static bool has_at(struct str s, size_t at, struct str text)
{
    return str_starts_with(str_drop(s, at), text);
}

struct str name_without_parameters(struct str name)
{
    str_consume(&name, STR("."));
    for (struct str rest = name; rest.len;) {
        if (str_consume(&rest, ANONYMOUS) || str_consume(&rest, STR("operator()")))
            continue;
        if (rest.ptr[0] == '(')
            return str_between(name.ptr, rest.ptr);
        rest = str_drop(rest, 1);
    }
    return name;
}

/* Without the first "/v2" or later that ends an element of a Go import path. */
static struct str without_module_version(struct str name, struct out *scratch)
{
    for (size_t at = 0; at + 2 < name.len; at++) {
        if (name.ptr[at] != '/' || name.ptr[at + 1] != 'v')
            continue;
        size_t end = at + 2;
        while (isdigit(byte_at(name, end)))
            end++;
        const bool is_version = end > at + 2 && name.ptr[at + 2] >= (end == at + 3 ? '2' : '1');
        if (is_version && (byte_at(name, end) == '.' || byte_at(name, end) == '/')) {
            out_clear(scratch);
            out_str(scratch, str_take(name, at));
            out_str(scratch, str_drop(name, end));
            return out_contents(scratch);
        }
    }
    return name;
}

/* "net/http.Serve" gives "http.Serve". Empty if there is no import path. */
static struct str go_last_element(struct str name)
{
    struct str found = STR("");
    const char *dot = name.ptr;
    for (size_t at = 0, end; (end = word_end(name, at, "-.")) > at && byte_at(name, end) == '/';) {
        at = end + 1;
        const struct str rest = str_drop(name, at);
        if (dot && dot < rest.ptr)
            dot = memchr(rest.ptr, '.', rest.len);
        if (dot && dot > rest.ptr && dot + 1 < str_end(name))
            found = rest;
    }
    return found;
}

/* Where the class starts in a name like java.util.List.add: after the lower-case elements. */
static size_t java_package_end(struct str name)
{
    size_t at = 0;
    for (size_t end;
         islower(byte_at(name, at)) && byte_at(name, end = word_end(name, at, "")) == '.';)
        at = end + 1;
    return at;
}

/* "java.util.List.add(Object)" gives "List.add". Empty for other names. */
static struct str java_class_and_method(struct str name)
{
    const size_t start = java_package_end(name), dot = word_end(name, start, "$");
    if (!isupper(byte_at(name, start)) || byte_at(name, dot) != '.')
        return STR("");
    size_t end = dot + 1;
    if (has_at(name, end, STR("<init>")))
        end += strlen("<init>");
    else if (islower(byte_at(name, end)))
        end = word_end(name, end, "$");
    const bool whole = end > dot + 1 && (end == name.len || name.ptr[end] == '(');
    return whole ? str_between(name.ptr + start, name.ptr + end) : STR("");
}

/* "ui::Widget::draw<int>(Canvas)" gives "Widget::draw<int>". Empty for other names. */
static struct str cxx_class_and_method(struct str name)
{
    struct str found = STR("");
    for (size_t at = 0, end; (end = identifier_end(name, at)) > at && has_at(name, end, STR("::"));
         at = end + 2) {
        size_t initial = at;
        while (byte_at(name, initial) == '_')
            initial++;
        const size_t method = end + (byte_at(name, end + 2) == '~' ? 3 : 2);
        const size_t method_end = identifier_end(name, method);
        if (at && isupper(byte_at(name, initial)) && method_end > method)
            found = str_between(name.ptr + at, name.ptr + method_end);
    }
    if (found.len && str_end(found) < str_end(name) && *str_end(found) == '<') {
        const char *close = memrchr(str_end(found), '>', (size_t)(str_end(name) - str_end(found)));
        found = close ? str_between(found.ptr, close + 1) : found;
    }
    return found;
}

struct str name_for_graph(struct str name, struct out *scratch)
{
    str_consume(&name, STR("(anonymous namespace)::"));
    name = without_module_version(name, scratch);
    struct str part = go_last_element(name);
    if (!part.len)
        part = java_class_and_method(name);
    if (!part.len)
        part = cxx_class_and_method(name);
    return part.len ? part : name;
}

/* The length of the import path in "example.com/a/b.(*T).f", or 0 if it is no such Go name. */
static size_t go_import_path_length(struct str name)
{
    const struct str head = str_take(name, word_end(name, 0, "-./~%+"));
    const char *slash = memrchr(head.ptr, '/', head.len);
    const char *dot = slash ? memchr(slash, '.', (size_t)(str_end(head) - slash)) : NULL;
    return dot && name.ptr[0] != '/' ? (size_t)(dot - name.ptr) : 0;
}

/* The length of the bracketed text that starts `s`, or all of it if the bracket never closes. */
static size_t bracket_length(struct str s)
{
    size_t at = 0;
    for (size_t depth = 0; at < s.len && (depth || !at); at++)
        depth += (size_t)((s.ptr[at] == '[') - (s.ptr[at] == ']'));
    return at;
}

struct str name_shortened(struct str name, struct out *scratch)
{
    AUTO_OUT struct out unversioned = {0};
    if (go_import_path_length(name)) {
        name = without_module_version(name, &unversioned);
        const char *slash = memrchr(name.ptr, '/', go_import_path_length(name));
        name = slash ? str_between(slash + 1, str_end(name)) : name;
    }
    out_clear(scratch);
    for (const char *shape; (shape = str_find(name, STR("[go.shape.")));) {
        out_str(scratch, str_between(name.ptr, shape));
        out_puts(scratch, "[...]");
        name = str_between(shape, str_end(name));
        name = str_drop(name, bracket_length(name));
    }
    out_str(scratch, name);
    return out_contents(scratch);
}

/* The outermost scope of a C++ or Rust name; for "<a::T as b::Trait>::f" it is "a". */
static struct str outermost_scope(struct str name)
{
    while (str_consume(&name, STR("<")) || str_consume(&name, STR("&")) ||
           str_consume(&name, STR("mut ")) || str_consume(&name, STR("dyn ")))
        continue;
    if (str_starts_with(name, ANONYMOUS))
        return ANONYMOUS;
    const size_t end = identifier_end(name, 0);
    /* What holds a lambda, as GCC and Clang name them, is a function and no namespace. */
    if (has_at(name, end, STR("::{lambda")) || has_at(name, end, STR("::$_")))
        return STR("");
    if (end && has_at(name, end, STR("::")))
        return str_take(name, end);
    /* A Rust trait that is implemented for a built-in type belongs to the trait's crate. */
    const char *as = str_find(name, STR(" as "));
    const struct str trait = as ? str_between(as + 4, str_end(name)) : STR("");
    const size_t trait_end = identifier_end(trait, 0);
    return has_at(trait, trait_end, STR("::")) ? str_take(trait, trait_end) : STR("");
}

/* Of perf's names for Java: "java/util/List:.add", "Ljava/util/List;::add". Empty for others. */
static struct str perf_java_package(struct str name)
{
    struct str class = str_take(name, word_end(name, 0, "/$"));
    const struct str rest = str_drop(name, class.len);
    if (str_starts_with(rest, STR(";::")) || str_starts_with(rest, STR(":::")))
        str_consume(&class, STR("L"));
    else if (!str_starts_with(rest, STR(":")) || isdigit(byte_at(rest, 1)))
        return STR("");
    const char *slash = memrchr(class.ptr, '/', class.len);
    return slash && class.ptr[0] != '/' ? str_between(class.ptr, slash) : STR("");
}

#define GO_GENERATED STR("<autogenerated>")

/* Go's compiler writes "type:.eq.[2]net/url.URL" to compare a type. This gives "net/url.URL". */
static bool take_go_generated_prefix(struct str *name)
{
    static const char *const prefixes[] = {"type:.eq.",   "type:.hash.", "type..eq.",
                                           "type..hash.", "go:",         "go.("};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!str_starts_with(*name, STR("go::")) && str_consume(name, str_of(prefixes[i]))) {
            while (name->len && strchr("[]*0123456789", name->ptr[0]))
                *name = str_drop(*name, 1);
            return true;
        }
    }
    return false;
}

/* Go's assembly is in files named for a processor, and its private functions have bare names. */
static struct str go_assembly_package(struct str file)
{
    static const char *const endings[] = {"_386.s",     "_amd64.s",   "_arm.s",   "_arm64.s",
                                          "_loong64.s", "_mips64x.s", "_mipsx.s", "_ppc64x.s",
                                          "_riscv64.s", "_s390x.s",   "_wasm.s",  "/runtime/asm.s"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (!str_ends_with(file, str_of(endings[i])))
            continue;
        struct str folder = path_dir(file);
        for (const char *at; (at = str_find(folder, STR("/src/")));)
            folder = str_between(at + strlen("/src/"), str_end(folder));
        str_consume(&folder, STR("src/"));
        return str_is(folder, ".") ? STR("") : folder;
    }
    return STR("");
}

/* The package that the name itself spells out, or nothing. */
static struct str package_in_name(struct str name, struct str file, bool in_go)
{
    const size_t import_path = go_import_path_length(name), java_end = java_package_end(name);
    const char *class_dot = memchr(name.ptr + java_end, '.', name.len - java_end);
    const struct str scope = outermost_scope(name), jitted = perf_java_package(name);
    if (jitted.len)
        return jitted;
    if (import_path) {
        /* The JVM's own spelling is java/util/List.add. */
        const struct str path = str_take(name, import_path);
        return !in_go && isupper((unsigned char)path_base(path).ptr[0]) ? path_dir(path) : path;
    }
    if (scope.len)
        return scope;
    if (java_end && !in_go && class_dot && isupper(byte_at(name, java_end)))
        return str_take(name, java_end - 1);
    if (java_end && (in_go || !memchr(file.ptr, '.', file.len)))
        return str_take(name, word_end(name, 0, ""));
    const size_t word = word_end(name, 0, "");
    return str_take(name, in_go && byte_at(name, word) == '.' ? word : 0);
}

struct str name_package(struct str name, struct str file)
{
    const bool generated = take_go_generated_prefix(&name) || str_equal(file, GO_GENERATED);
    const bool in_go =
        generated || str_ends_with(file, STR(".go")) || str_ends_with(file, STR(".s"));
    struct str package = package_in_name(name, file, in_go);
    if (!package.len)
        package = generated ? GO_GENERATED : go_assembly_package(file);
    if (!package.len)
        package = memchr(file.ptr, '/', file.len) ? path_dir(file) : file;
    return package;
}

/* What follows the first folder called `folder` in `path`, or else NULL. */
static const char *after_folder(struct str path, struct str folder)
{
    for (const char *at; (at = str_find(path, folder)); path = str_between(at + 1, str_end(path)))
        if (at > path.ptr && at[-1] == '/' && at + folder.len < str_end(path) &&
            at[folder.len] == '/')
            return at + folder.len + 1;
    return NULL;
}

struct str path_trimmed(struct str path, struct str trim_path, struct str source_path)
{
    struct str entry;
    while (!trim_path.len && source_path.len && str_next_field(&source_path, ':', &entry)) {
        const char *rest = after_folder(path, path_base(entry));
        if (rest)
            return str_between(rest, str_end(path));
    }
    while (trim_path.len && str_next_field(&trim_path, ':', &entry)) {
        struct str rest = path;
        if (str_consume(&rest, entry) &&
            (str_ends_with(entry, STR("/")) || str_consume(&rest, STR("/"))))
            return rest;
    }
    /* Bazel compiles in this directory, to make its builds reproducible. */
    if (str_consume(&path, STR("/proc/self/cwd/")))
        str_consume(&path, STR("./"));
    return path;
}
