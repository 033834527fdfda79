#include <ctype.h>
#include <setjmp.h>

#include "symbols/demangle.h"

#include "config.h"
#include DEMANGLE_HEADER

/* A mangled name can refer back to its own parts, so a short one may stand for terabytes. */
enum { MAX_MANGLED = 16 << 10, MAX_DEMANGLED = 256 << 10 };

typedef struct demangle_component component;

struct sink {
    struct out *out;
    jmp_buf too_long;
};

/*
 * libiberty gives a callback no way to stop the printing, and has no limit on the length, so the
 * only way out is to jump. That leaks nothing from the C++ printer, which keeps its state on the
 * stack so that it can run in a signal handler. The Rust one allocates only for a name that is not
 * ASCII, and could lose that one buffer.
 */
static void append(const char *text, size_t length, void *context)
{
    struct sink *sink = context;
    if (sink->out->len + length > MAX_DEMANGLED)
        longjmp(sink->too_long, 1);
    if (length) /* an empty name comes as NULL */
        out_write(sink->out, text, length);
}

/* Prints a C++ name's tree or, without one, a Rust symbol. */
static bool print(const char *symbol, component *tree, int options, struct out *out)
{
    struct sink sink = {.out = out};
    if (setjmp(sink.too_long))
        return false;
    return tree ? cplus_demangle_print_callback(options, tree, append, &sink)
                : rust_demangle_callback(symbol, options, append, &sink);
}

struct pruning {
    bool templates, parameters; /* whether they stay */
    size_t steps_left;
};

/* The tree without parameters, qualifiers of `this` and, if so wanted, template arguments. */
static component *prune(component *node, struct pruning *how)
{
    if (!node || !how->steps_left)
        return node;
    how->steps_left--;
    component **left = &node->u.s_binary.left, **right = &node->u.s_binary.right;
    switch (node->type) {
    case DEMANGLE_COMPONENT_TEMPLATE:
        if (!how->templates)
            return prune(*left, how);
        *left = prune(*left, how);
        return node;
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_RESTRICT_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        if (!how->parameters)
            return prune(*left, how);
        break;
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
    case DEMANGLE_COMPONENT_COVARIANT_THUNK:
    case DEMANGLE_COMPONENT_TRANSACTION_CLONE:
        how->parameters = true; /* as in pprof */
        break;
    case DEMANGLE_COMPONENT_FUNCTION_TYPE:
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_TLS_INIT:
    case DEMANGLE_COMPONENT_TLS_WRAPPER:
    case DEMANGLE_COMPONENT_CONVERSION:
    case DEMANGLE_COMPONENT_ARGLIST:
    case DEMANGLE_COMPONENT_POINTER:
    case DEMANGLE_COMPONENT_REFERENCE:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE:
    case DEMANGLE_COMPONENT_CONST:
        break;
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        node->u.s_unary_num.sub = prune(node->u.s_unary_num.sub, how);
        return node;
    case DEMANGLE_COMPONENT_SUB_STD: /* an abbreviation, spelled out as text */
        if (!how->templates)
            node->u.s_string.len = (int)strcspn(node->u.s_string.string, "<");
        return node;
    default:
        return node;
    }
    *left = prune(*left, how);
    *right = prune(*right, how);
    return node;
}

/*
 * Whether the tree, with its shared parts spelled out, has at most `*budget` nodes. libiberty
 * searches some trees before it prints a byte, so the limit on its output is not enough.
 */
static bool fits(const component *node, size_t *budget)
{
    /* Kinds after THROW_SPEC differ from one version of the library to the next. */
    if (!node || node->type > DEMANGLE_COMPONENT_THROW_SPEC)
        return true;
    if (!(*budget)--)
        return false;
    switch (node->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return true;
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        return fits(node->u.s_unary_num.sub, budget);
    default:
        return fits(node->u.s_binary.left, budget) && fits(node->u.s_binary.right, budget);
    }
}

static bool print_cxx(const char *symbol, enum demangling style, bool pruned, struct out *out)
{
    const int options = DMGL_ANSI | (style == DEMANGLE_FULL ? DMGL_PARAMS : 0);
    AUTO_FREE void *memory = NULL;
    component *tree = cplus_demangle_v3_components(symbol, options, &memory);
    if (!tree) {
        memory = NULL;
        return false;
    }
    while (tree->type == DEMANGLE_COMPONENT_CLONE)
        tree = tree->u.s_binary.left;
    if (pruned)
        tree = prune(tree, &(struct pruning){style == DEMANGLE_TEMPLATES, false, MAX_MANGLED});
    out_clear(out);
    return fits(tree, &(size_t){MAX_DEMANGLED}) && print(symbol, tree, options, out);
}

/*
 * In Rust's names, "FG" or "DG" and a number in base 62 declare that many lifetimes, and libiberty
 * counts through them even where it prints nothing. Those letters may also be part of a word: they
 * are, if the name still parses with another letter for the G.
 */
static bool has_countless_lifetimes(const char *symbol, struct out *scratch)
{
    AUTO_FREE char *probe = mem_strdup(symbol);
    for (char *g = probe; (g = strchr(g + 1, 'G'));)
        if (strchr("FD", g[-1]) && isalnum((unsigned char)g[1]) && isalnum((unsigned char)g[2]))
            *g = 'Z';
    const bool countless = strcmp(probe, symbol) != 0 && !print(probe, NULL, 0, scratch);
    out_clear(scratch);
    return countless;
}

/* Empties each list of generic arguments, in place, but keeps "<T as Trait>" and "<impl T>". */
static void elide_rust_generics(struct out *name)
{
    const struct str text = out_contents(name);
    size_t kept = 0, depth = 0;
    char previous = ' ';
    for (size_t at = 0; at < text.len; at++) {
        const char c = text.ptr[at];
        const bool follows_path = isalnum((unsigned char)previous) || strchr("_:", previous);
        if (depth && c == '>' && previous != '-')
            depth--;
        if (!depth)
            name->data[kept++] = c;
        if (c == '<' && (depth || follows_path))
            depth++;
        previous = c;
    }
    name->len = kept;
}

bool demangle_symbol(const char *symbol, enum demangling style, struct out *out)
{
    const bool is_rust_v0 = str_starts_with(str_of(symbol), STR("_R"));
    if (strlen(symbol) > MAX_MANGLED || (is_rust_v0 && has_countless_lifetimes(symbol, out)))
        return false;
    /* Rust's older names are valid C++ names too, so it goes first. */
    if (print(symbol, NULL, 0, out)) {
        if (is_rust_v0 && style == DEMANGLE_SIMPLE)
            elide_rust_generics(out);
        return true;
    }
    /* A conversion operator to a template parameter cannot be printed without the arguments. */
    return print_cxx(symbol, style, style != DEMANGLE_FULL, out) ||
           (style != DEMANGLE_FULL && print_cxx(symbol, style, false, out));
}
