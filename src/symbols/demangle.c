#include "symbols/demangle.h"

static bool contains(struct str name, const char *part)
{
    return str_find(name, str_of(part)) != NULL;
}

/* In these languages the brackets are what tells one function from another. */
static bool is_rust(struct str name)
{
    return name.ptr[0] == '<' || contains(name, " as ") || contains(name, "::<") ||
           contains(name, "{{closure}}") || contains(name, "::{closure");
}

static bool is_go(struct str name)
{
    const size_t bracket = strcspn(name.ptr, "[(<");
    return contains(name, "]).") ||
           (!contains(name, "::") &&
            (contains(name, ".(") || (name.ptr[bracket] == '[' && memchr(name.ptr, '.', bracket))));
}

static bool is_demangled_cxx(struct str name)
{
    const bool is_java = contains(name, ".<");
    return (strpbrk(name.ptr, "<>[]") || contains(name, "::")) && !is_java && !is_rust(name) &&
           !is_go(name);
}

/* Removes each balanced group, in place. From a bracket without a partner on, all stays. */
static void remove_groups(struct out *text, char open, char close)
{
    size_t kept = 0, group = 0, depth = 0;
    bool balanced = true;
    for (size_t at = 0; at < text->len; at++) {
        const char c = text->data[kept++] = text->data[at];
        if (c == open && !depth++)
            group = kept - 1;
        else if (c == close && !depth)
            balanced = false;
        else if (c == close && !--depth && balanced)
            kept = group;
    }
    text->len = kept;
}

static bool is_mangled(struct str name)
{
    return str_starts_with(name, STR("_Z")) || str_starts_with(name, STR("_R"));
}

static bool demangle_versioned(struct str name, enum demangling style, struct out *out)
{
    /* A versioned symbol ends like "@@GLIBCXX_3.4". */
    AUTO_FREE char *symbol = str_dup(str_take(name, strcspn(name.ptr, "@")));
    out_clear(out);
    if (!demangle_symbol(symbol, style, out) || !out->len)
        return false;
    out_puts(out, str_ends_with(name, STR(PLT_SUFFIX)) ? PLT_SUFFIX : "");
    return true;
}

struct str demangle(struct str name, enum demangling style, struct out *scratch)
{
    if (style == DEMANGLE_NONE)
        return name;
    /* macOS puts one more underscore before every name. */
    const struct str symbol = str_drop(name, str_starts_with(name, STR("__")));
    if (is_mangled(symbol) && demangle_versioned(symbol, style, scratch))
        return out_contents(scratch);
    if (style == DEMANGLE_FULL || !strpbrk(name.ptr, "(<") || !is_demangled_cxx(name))
        return name;
    out_clear(scratch);
    out_str(scratch, name);
    remove_groups(scratch, '(', ')');
    if (style == DEMANGLE_SIMPLE)
        remove_groups(scratch, '<', '>');
    return scratch->len ? out_contents(scratch) : name;
}

void demangle_functions(struct profile *profile, enum demangling style, bool force)
{
    AUTO_OUT struct out scratch = {0};
    const bool again = force || style != DEMANGLE_SIMPLE;
    vec_for_each (function, &profile->functions) {
        if (again && function->system_name)
            function->name = function->system_name;
        /* The file is the quick way to pass over a Go profile, and surer than the name. */
        const struct str file = profile_string(profile, function->file);
        if (function->name != function->system_name || str_ends_with(file, STR(".go")))
            continue;
        const struct str name = profile_string(profile, function->name);
        if (name.ptr[0] != '_' && str_ends_with(file, STR(".rs")))
            continue;
        const struct str shown = demangle(name, style, &scratch);
        if (shown.ptr != name.ptr)
            function->name = pool_intern(&profile->strings, shown);
    }
}
