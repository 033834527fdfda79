/*
 * The addresses are sorted, so a unit's address ranges pick out its own, and one walk of its tree
 * serves them all. Units are shared out among the workers. libdw is not thread-safe, so each has a
 * handle of its own; all sit on one libelf handle, which inflates each section once.
 */
#include "symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "symbols/dwarf_names.h"
#include "symbols/dwarf_package.h"
#include "symbols/dwarf_sections.h"
#include "util/os/dynlib.h"
#include "util/os/parallel.h"
#include "util/path.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwarf_attr) F(dwarf_attr_integrate) F(dwarf_child) F(dwarf_cu_info)                          \
    F(dwarf_end) F(dwarf_filesrc) F(dwarf_formstring) F(dwarf_formudata)                           \
    F(dwarf_getsrc_die) F(dwarf_getsrcfiles) F(dwarf_linecol) F(dwarf_lineno) F(dwarf_linesrc)     \
    F(dwarf_hasattr) F(dwarf_lowpc)                                                                \
    F(dwarf_next_unit) F(dwarf_offdie) F(dwarf_ranges) F(dwarf_siblingof) F(dwarf_tag)
/* clang-format on */
DYNLIB(libdw, "libdw.so.1", "libdw1", LIBDW_FUNCTIONS);

enum { MAX_NESTING = 1000, UNITS_PER_WORKER = 4 };

struct position {
    const char *file;
    int32_t line, column;
};

/* A function, or an inlined copy of one, that holds some of the addresses. */
struct scope {
    const char *name;
    int32_t start_line;
    uint32_t caller; /* the scope that it is inlined into, or NO_INDEX */
    struct position call;
    bool readable;
};

/* An address that lies in a unit. */
struct hit {
    uint64_t address;
    uint32_t index; /* in the frame table */
    uint32_t scope; /* the innermost, or NO_INDEX */
    struct position position;
};

struct unit {
    Dwarf_Off offset;
    const char *directory;
    VEC(struct hit) hits; /* ascending */
    VEC(struct scope) scopes;
    struct dwarf_names names;
    const char *fault;
};

struct search {
    const struct frame_table *table;
    const struct elf_file *file, *package;
    VEC(struct unit) units;
    Dwarf *handles[MAX_WORKERS];
};

struct walk {
    struct unit *unit;
    Dwarf_Files *files;
    Dwarf_Addr base; /* of the lists of ranges, if libdw cannot know it */
    bool everywhere; /* also look inside types, and inside functions that hold no address */
};

struct range {
    Dwarf_Addr low, high, base;
    ptrdiff_t next;
};

static bool next_range(Dwarf_Die *die, Dwarf_Addr base, struct range *r)
{
    /* Linkers move the code that they discard to address 0. */
    do {
        r->next = libdw.dwarf_ranges(die, r->next, &r->base, &r->low, &r->high);
        if (base && !r->base && libdw.dwarf_hasattr(die, DW_AT_ranges)) {
            r->low += base;
            r->high += base;
        }
    } while (r->next > 0 && r->low == 0);
    return r->next > 0;
}

static const char *inherited_text(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(die, name, &attribute));
}

/* `absent` if there is no such attribute. */
static int32_t number_of(Dwarf_Attribute *attribute, int32_t absent)
{
    Dwarf_Word value;
    return libdw.dwarf_formudata(attribute, &value) == 0 && value <= INT32_MAX ? (int32_t)value
                                                                               : absent;
}

static struct scope read_scope(const struct walk *walk, Dwarf_Die *die, uint32_t caller)
{
    struct scope scope = {inherited_text(die, DW_AT_linkage_name), .caller = caller};
    if (!scope.name)
        scope.name = inherited_text(die, DW_AT_MIPS_linkage_name);
    if (!scope.name)
        scope.readable = (scope.name = dwarf_names_qualify(&walk->unit->names, die));
    if (!scope.name)
        scope.name = inherited_text(die, DW_AT_name);
    Dwarf_Attribute a;
    scope.start_line = number_of(libdw.dwarf_attr_integrate(die, DW_AT_decl_line, &a), 0);
    if (caller != NO_INDEX) {
        const int32_t file = number_of(libdw.dwarf_attr(die, DW_AT_call_file, &a), -1);
        scope.call = (struct position){libdw.dwarf_filesrc(walk->files, (size_t)file, NULL, NULL),
                                       number_of(libdw.dwarf_attr(die, DW_AT_call_line, &a), 0),
                                       number_of(libdw.dwarf_attr(die, DW_AT_call_column, &a), 0)};
    }
    return scope;
}

/* Makes `die` the scope of the addresses that it holds. NO_INDEX if there are none. */
static uint32_t enter_scope(const struct walk *walk, Dwarf_Die *die, uint32_t caller)
{
    struct unit *unit = walk->unit;
    uint32_t scope = NO_INDEX;
    for (struct range range = {0}; next_range(die, walk->base, &range);) {
        for (size_t i = vec_count_below(&unit->hits, range.low);
             i < unit->hits.len && unit->hits.items[i].address < range.high; i++) {
            if (scope == NO_INDEX) {
                scope = (uint32_t)unit->scopes.len;
                vec_push(&unit->scopes, read_scope(walk, die, caller));
            }
            unit->hits.items[i].scope = scope;
        }
    }
    return scope;
}

static void walk_children(const struct walk *walk, Dwarf_Die *parent, uint32_t scope,
                          unsigned depth)
{
    Dwarf_Die die;
    int status = depth < MAX_NESTING ? libdw.dwarf_child(parent, &die) : 1;
    for (; status == 0; status = libdw.dwarf_siblingof(&die, &die)) {
        const int tag = libdw.dwarf_tag(&die);
        uint32_t inner = scope;
        bool descend = tag == DW_TAG_lexical_block || tag == DW_TAG_namespace;
        if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && scope != NO_INDEX)) {
            inner = enter_scope(walk, &die, tag == DW_TAG_subprogram ? NO_INDEX : scope);
            descend = inner != NO_INDEX;
        }
        if (descend || walk->everywhere)
            walk_children(walk, &die, inner, depth + 1);
    }
    if (status < 0)
        walk->unit->fault = dwarf_fault();
}

static void find_scopes(const struct search *search, struct unit *unit, Dwarf_Die *root)
{
    struct walk walk = {unit};
    libdw.dwarf_getsrcfiles(root, &walk.files, NULL);
    /* With split DWARF, the tree is in a package or a .dwo file. */
    CLEANUP(package_unit_deinit) struct package_unit packed = {0};
    Dwarf_Die split = {0};
    uint8_t type;
    if (libdw.dwarf_cu_info(root->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton) {
        if (split.addr) {
            root = &split;
        } else if (search->package &&
                   package_unit_init(&packed, search->package, search->file, root)) {
            libdw.dwarf_lowpc(root, &walk.base);
            root = &packed.root;
        } else {
            unit->fault = "its .dwo files or its .dwp file are missing, and so are inlined frames";
            return;
        }
    }
    walk_children(&walk, root, NO_INDEX, 0);
    /* Types are most of a tree and seldom hold code, but a lambda's body may be in one. */
    vec_for_each (hit, &unit->hits)
        walk.everywhere |= hit->scope == NO_INDEX;
    if (walk.everywhere)
        walk_children(&walk, root, NO_INDEX, 0);
}

static void search_unit(const struct search *search, Dwarf *dwarf, struct unit *unit)
{
    const struct frame_table *table = search->table;
    Dwarf_Die root;
    if (!libdw.dwarf_offdie(dwarf, unit->offset, &root)) {
        unit->fault = dwarf_fault();
        return;
    }
    struct range range = {0};
    while (next_range(&root, 0, &range))
        for (size_t i = vec_count_below(&table->addresses, range.low);
             i < table->addresses.len && table->addresses.items[i] < range.high; i++)
            vec_push(&unit->hits, (struct hit){table->addresses.items[i], (uint32_t)i, NO_INDEX});
    if (range.next < 0)
        unit->fault = dwarf_fault();
    if (!unit->hits.len)
        return;
    vec_sort(&unit->hits, compare_addresses, NULL);
    unit->directory = inherited_text(&root, DW_AT_comp_dir);
    vec_for_each (hit, &unit->hits) {
        Dwarf_Line *line = libdw.dwarf_getsrc_die(&root, hit->address);
        if (line) {
            hit->position.file = libdw.dwarf_linesrc(line, NULL, NULL);
            libdw.dwarf_lineno(line, &hit->position.line);
            libdw.dwarf_linecol(line, &hit->position.column);
        } else {
            dwarf_check_memory();
        }
    }
    unit->names.style = table->style;
    find_scopes(search, unit, &root);
}

static void search_units(void *context, unsigned worker, size_t begin, size_t end)
{
    struct search *search = context;
    for (size_t i = begin; i < end; i++) {
        search_unit(search, search->handles[worker], &search->units.items[i]);
        dwarf_check_memory();
    }
}

static string_id intern_path(struct pool *strings, const char *directory, const char *file)
{
    const struct str folder = str_of(directory), path = str_of(file);
    /* libdw has already joined the files that lie directly in the unit's directory. */
    const bool joined = str_starts_with(path, folder) && path.ptr[folder.len] == '/';
    if (!path.len || path.ptr[0] == '/' || joined || !folder.len || str_is(folder, "."))
        return pool_intern(strings, path);
    AUTO_FREE char *whole = path_join(folder, path);
    return pool_intern(strings, str_of(whole));
}

static void add_frames(struct frame_table *table, const struct unit *unit, const struct hit *hit)
{
    static const struct scope nameless = {.caller = NO_INDEX};
    struct position at = hit->position;
    uint32_t next = hit->scope;
    do {
        const struct scope *scope = next == NO_INDEX ? &nameless : &unit->scopes.items[next];
        frame_table_add(table, hit->index,
                        (struct frame){pool_intern(&table->strings, str_of(scope->name)),
                                       intern_path(&table->strings, unit->directory, at.file),
                                       at.line, at.column, scope->start_line, scope->readable});
        at = scope->call;
        next = scope->caller;
    } while (next != NO_INDEX);
}

/* Returns what is wrong with the DWARF, or NULL. */
static const char *run_search(struct search *search)
{
    const struct elf_file *file = search->file;
    Dwarf *first = search->handles[0] = dwarf_open(file->elf);
    if (!first)
        return dwarf_fault();
    int status;
    size_t header_size;
    for (Dwarf_Off at = 0, next;
         !(status = libdw.dwarf_next_unit(first, at, &next, &header_size, NULL, NULL, NULL, NULL,
                                          NULL, NULL));
         at = next)
        vec_push(&search->units, (struct unit){.offset = at + header_size});
    const char *fault = status < 0 ? dwarf_fault() : NULL;

    const unsigned wanted = parallel_workers_for(
        MIN(search->units.len, search->table->addresses.len), UNITS_PER_WORKER);
    unsigned workers = 1;
    while (workers < wanted && (search->handles[workers] = dwarf_open(file->elf)))
        workers++;
    parallel_for(search->units.len, 1, workers, search_units, search);
    vec_for_each (unit, &search->units)
        fault = fault ? fault : unit->fault;
    return fault;
}

bool debug_info_find_frames(struct elf_file *file, struct frame_table *table, struct error *err)
{
    if (!libdw_load(err))
        return false;
    if (!dwarf_sections_prepare(file, err))
        return fail_within(err, "cannot read its debug information");
    AUTO_ELF_FILE struct elf_file *package = dwarf_package_create(file);
    struct search search = {table, file, package};
    const char *fault = run_search(&search);
    /* Several units may describe one copy of an inline function; the first one counts. */
    vec_for_each (unit, &search.units) {
        vec_for_each (hit, &unit->hits)
            if (!table->stacks[hit->index].count && (hit->scope != NO_INDEX || hit->position.file))
                add_frames(table, unit, hit);
        vec_deinit(&unit->hits);
        vec_deinit(&unit->scopes);
        dwarf_names_deinit(&unit->names);
    }
    vec_deinit(&search.units);
    for (size_t i = 0; i < MAX_WORKERS && search.handles[i]; i++)
        libdw.dwarf_end(search.handles[i]);
    return !fault || fail(err, "cannot read its debug information: %s", fault);
}
