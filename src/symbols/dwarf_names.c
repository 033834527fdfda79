#include "symbols/dwarf_names.h"

#include <dwarf.h>

#include "util/os/dynlib.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwarf_attr) F(dwarf_attr_integrate) F(dwarf_child) F(dwarf_decl_column) F(dwarf_decl_line)   \
    F(dwarf_diecu) F(dwarf_diename) F(dwarf_formref_die) F(dwarf_formstring) F(dwarf_hasattr)      \
    F(dwarf_siblingof) F(dwarf_srclang) F(dwarf_tag)
/* clang-format on */
DYNLIB(libdw, "libdw.so.1", "libdw1", LIBDW_FUNCTIONS);

enum { MAX_SCOPES = 64 };

static bool is_cxx(Dwarf_Die *die)
{
    Dwarf_Die root;
    const int language =
        libdw.dwarf_diecu(die, &root, NULL, NULL) ? libdw.dwarf_srclang(&root) : -1;
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* The entry that stands where the source declares the thing. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute a;
    for (unsigned hops = 0; hops < MAX_SCOPES; hops++) {
        Dwarf_Die next;
        if (!libdw.dwarf_formref_die(libdw.dwarf_attr(&die, DW_AT_abstract_origin, &a), &next) &&
            !libdw.dwarf_formref_die(libdw.dwarf_attr(&die, DW_AT_specification, &a), &next))
            break;
        die = next;
    }
    return die;
}

static struct span children_of(struct dwarf_names *names, Dwarf_Die parent)
{
    const uint32_t index = key_set_add(&names->parents, (uintptr_t)parent.addr);
    if (index >= names->families.len) {
        struct span family = {(uint32_t)names->children.len, 0};
        Dwarf_Die die;
        for (int end = libdw.dwarf_child(&parent, &die); !end;
             end = libdw.dwarf_siblingof(&die, &die), family.count++)
            vec_push(&names->children, die);
        vec_push(&names->families, family);
    }
    return names->families.items[index];
}

/*
 * The nearest entry around `die` that is no mere block; false at the top of the unit. Entries do
 * not point to their parents, but each lies between its parent and that one's next sibling.
 */
static bool find_scope(struct dwarf_names *names, Dwarf_Die *die, Dwarf_Die *scope)
{
    Dwarf_Die at;
    bool found = false;
    if (!libdw.dwarf_diecu(die, &at, NULL, NULL))
        return false;
    for (;;) {
        struct span range = children_of(names, at);
        if (!range.count)
            return false;
        while (range.count > 1) {
            const uint32_t half = range.count / 2;
            const bool later = names->children.items[range.first + half].addr <= die->addr;
            range = later ? (struct span){range.first + half, range.count - half}
                          : (struct span){range.first, half};
        }
        at = names->children.items[range.first];
        if (at.addr == die->addr)
            return found;
        if (libdw.dwarf_tag(&at) != DW_TAG_lexical_block) {
            *scope = at;
            found = true;
        }
    }
}

static bool is_closure(struct dwarf_names *names, Dwarf_Die *type)
{
    if (libdw.dwarf_tag(type) != DW_TAG_structure_type || libdw.dwarf_diename(type))
        return false;
    const struct span members = children_of(names, *type);
    span_for_each (member, &names->children, members)
        if (libdw.dwarf_hasattr(member, DW_AT_artificial) &&
            str_starts_with(str_of(libdw.dwarf_diename(member)), STR("operator()")))
            return true;
    return false;
}

static uint64_t place_of(Dwarf_Die *die)
{
    int line = 0, column = 0;
    libdw.dwarf_decl_line(die, &line);
    libdw.dwarf_decl_column(die, &column);
    return (uint64_t)(uint32_t)line << 32 | (uint32_t)column;
}

/* Lambdas are numbered in the order of the source, so that an edit elsewhere renames none. */
static unsigned closures_before(struct dwarf_names *names, Dwarf_Die scope, uint64_t place,
                                unsigned depth)
{
    const struct span family = children_of(names, scope);
    unsigned count = 0;
    for (uint32_t i = 0; i < family.count; i++) {
        Dwarf_Die child = names->children.items[family.first + i];
        if (libdw.dwarf_tag(&child) == DW_TAG_lexical_block && depth < MAX_SCOPES)
            count += closures_before(names, child, place, depth + 1);
        else
            count += is_closure(names, &child) && place_of(&child) < place;
    }
    return count;
}

static struct str without_template_arguments(struct str name)
{
    const size_t least = str_starts_with(name, STR("operator")) ? strlen("operator") : 0;
    size_t depth = 0;
    for (size_t at = name.len; str_ends_with(name, STR(">")) && at-- > least + 1;) {
        depth += name.ptr[at] == '>';
        if (name.ptr[at] == '<' && !--depth)
            return str_trim(str_take(name, at));
    }
    return name;
}

static void write_name(struct dwarf_names *names, Dwarf_Die die, unsigned depth, struct out *out)
{
    Dwarf_Attribute a;
    const int tag = libdw.dwarf_tag(&die);
    const char *linked =
        libdw.dwarf_formstring(libdw.dwarf_attr_integrate(&die, DW_AT_linkage_name, &a));
    if (linked && tag == DW_TAG_subprogram) {
        AUTO_OUT struct out scratch = {0};
        out_str(out, demangle(str_of(linked), names->style, &scratch));
        return;
    }
    die = declaration_of(die);
    const struct str name = str_of(libdw.dwarf_diename(&die));
    Dwarf_Die scope;
    const bool nested = depth < MAX_SCOPES && find_scope(names, &die, &scope);
    /* A function that is extern "C" goes by its bare name, in whatever namespace it stands. */
    if (nested &&
        !(libdw.dwarf_hasattr(&die, DW_AT_external) &&
          libdw.dwarf_tag(&scope) == DW_TAG_namespace && !memchr(name.ptr, '<', name.len))) {
        write_name(names, scope, depth + 1, out);
        out_puts(out, "::");
    }
    if (name.len)
        out_str(out, names->style == DEMANGLE_SIMPLE ? without_template_arguments(name) : name);
    else if (tag == DW_TAG_namespace)
        out_puts(out, "(anonymous namespace)");
    else if (is_closure(names, &die) && (nested || libdw.dwarf_diecu(&die, &scope, NULL, NULL)))
        out_printf(out, "{lambda#%u}", 1 + closures_before(names, scope, place_of(&die), 0));
    else
        out_puts(out, "{unnamed type}");
}

const char *dwarf_names_qualify(struct dwarf_names *names, Dwarf_Die *function)
{
    struct error ignored;
    if (names->style == DEMANGLE_NONE || !libdw_load(&ignored))
        return NULL;
    Dwarf_Die declaration = declaration_of(*function);
    const char *own = libdw.dwarf_diename(&declaration);
    if (!own || !is_cxx(&declaration))
        return NULL;
    const uint32_t index = key_set_add(&names->functions, (uintptr_t)declaration.addr);
    if (index >= names->names.len) {
        AUTO_OUT struct out name = {0};
        write_name(names, declaration, 0, &name);
        const struct str whole = out_contents(&name);
        vec_push(&names->names, str_is(whole, own) ? NULL : str_dup(whole));
    }
    return names->names.items[index];
}

void dwarf_names_deinit(struct dwarf_names *names)
{
    key_set_deinit(&names->parents);
    key_set_deinit(&names->functions);
    vec_deinit(&names->families);
    vec_deinit(&names->children);
    string_list_deinit(&names->names);
}
