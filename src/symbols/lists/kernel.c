/*
 * Each line of /proc/kallsyms is "ADDRESS TYPE name", and then "[module]" for a module's symbol.
 * The kernel is at another address after each boot, so addresses count from the start of its text.
 */
#include "symbols/lists/lists.h"
#include "symbols/search.h"
#include "util/path.h"
#include "util/scan.h"

#define LIVE_LIST "/proc/kallsyms"
#define OTHER_KERNEL "it was recorded under another kernel than the one that is running"

struct kernel_symbol {
    uint64_t address;
    char type;
    struct str name, module;
};

/* The last symbol at or below one of the table's addresses, and above the address before it. */
struct candidate {
    uint64_t offset;
    struct out name;
};

static bool is_kernel_itself(struct str path)
{
    return str_starts_with(path, STR("[kernel.kallsyms]"));
}

bool is_kernel_mapping(const struct profile *profile, const struct mapping *mapping)
{
    const struct str path = profile_string(profile, mapping->file);
    return is_kernel_itself(path) ||
           (mapping->start >> 63 && (str_find(path, STR(".ko")) || path.ptr[0] == '['));
}

static bool next_symbol(struct list_file *list, struct kernel_symbol *symbol)
{
    while (list_file_next(list)) {
        struct str rest = list->line;
        if (!scan(&rest, "%x", &symbol->address) || rest.len < strlen(" T x"))
            continue;
        symbol->type = rest.ptr[1];
        str_cut(str_drop(rest, strlen(" T ")), '\t', &symbol->name, &symbol->module);
        return true;
    }
    return false;
}

/* The address of a symbol, or 0. The kernel shows only zeros to those who may not see them. */
static uint64_t address_of(const char *path, const char *name)
{
    AUTO_LIST_FILE struct list_file list = list_file_open(path);
    for (struct kernel_symbol symbol; next_symbol(&list, &symbol);)
        if (str_is(symbol.name, name))
            return symbol.address;
    return 0;
}

/* perf starts the mapping at _text or, where the list lacks that, at _stext, which is no lower. */
static uint64_t start_of_text(const char *path, struct str mapping_name)
{
    AUTO_LIST_FILE struct list_file list = list_file_open(path);
    uint64_t stext = 0;
    for (struct kernel_symbol s; next_symbol(&list, &s) && (!stext || s.address == stext);) {
        if (str_is(s.name, "_text") && !str_ends_with(mapping_name, STR("_stext")))
            return s.address;
        if (str_is(s.name, "_stext"))
            stext = s.address;
    }
    return stext;
}

/* The kernel's own symbols ascend. A module's are in no order. */
static void name_addresses(const char *path, struct str module, uint64_t origin,
                           struct frame_table *table)
{
    const size_t count = table->addresses.len;
    AUTO_LIST_FILE struct list_file list = list_file_open(path);
    AUTO_FREE struct candidate *candidates = mem_zeroed(count, sizeof *candidates);
    for (struct kernel_symbol symbol; next_symbol(&list, &symbol);) {
        if (!strchr("tTwW", symbol.type) || symbol.address < origin ||
            !str_equal(symbol.module, module))
            continue;
        const uint64_t offset = symbol.address - origin;
        const size_t at = vec_count_below(&table->addresses, offset);
        if (at == count && !module.len)
            break;
        if (at < count && offset >= candidates[at].offset) {
            candidates[at].offset = offset;
            out_clear(&candidates[at].name);
            out_str(&candidates[at].name, symbol.name);
        }
    }
    string_id name = 0;
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].name.len)
            name = pool_intern(&table->strings, out_contents(&candidates[i].name));
        if (name)
            frame_table_add(table, i, (struct frame){name});
        out_deinit(&candidates[i].name);
    }
}

/* Whether a file of ELF notes has this build ID. */
static bool notes_match(const char *path, const char *build_id)
{
    const struct str mark = STR("\3\0\0\0GNU\0"); /* a note's type and owner, after its size */
    char bytes[4096];
    AUTO_LIST_FILE struct list_file list = list_file_open(path);
    const struct str notes = {bytes, list.file ? fread(bytes, 1, sizeof bytes, list.file) : 0};
    const char *found = str_find(str_drop(notes, sizeof(uint32_t)), mark);
    if (!found)
        return false;
    AUTO_FREE char *own = str_to_hex(str_take(str_between(found + mark.len, str_end(notes)),
                                              load_le32(found - sizeof(uint32_t))));
    return build_id_equal(own, build_id);
}

/* Without a build ID, the text must lie exactly where it did. perf ends it at one of two marks. */
static bool is_running(const struct mapping *mapping, const char *build_id, uint64_t origin)
{
    if (build_id[0])
        return notes_match("/sys/kernel/notes", build_id);
    return mapping->start == origin && (mapping->limit == address_of(LIVE_LIST, "_etext") ||
                                        mapping->limit == address_of(LIVE_LIST, "_edata"));
}

static bool find_in_kernel(const struct mapping *mapping, struct str name, const char *build_id,
                           struct frame_table *table, struct error *err)
{
    if (!mapping->start)
        return fail(err,
                    "the recording does not say where the kernel was; see kernel.kptr_restrict");
    AUTO_FREE char *copy = perf_cache_path(build_id, "/kallsyms");
    uint64_t origin = copy ? start_of_text(copy, name) : 0;
    const char *path = origin ? copy : LIVE_LIST;
    if (!origin) {
        origin = start_of_text(LIVE_LIST, name);
        if (!origin && (!build_id[0] || is_running(mapping, build_id, 0)))
            return fail(err, LIVE_LIST " shows this user no addresses; see kernel.kptr_restrict");
        if (!is_running(mapping, build_id, origin))
            return fail(err, OTHER_KERNEL);
    }
    name_addresses(path, STR(""), origin, table);
    return true;
}

/* A line of /proc/modules is "name size users dependents state ADDRESS". */
static uint64_t module_address(struct str module)
{
    AUTO_LIST_FILE struct list_file list = list_file_open("/proc/modules");
    uint64_t address;
    for (struct str name, other; list_file_next(&list);)
        if (scan(&list.line, "%w%w%w%w%w%x", &name, &other, &other, &other, &other, &address) &&
            str_equal(name, module))
            return address;
    return 0;
}

/* perf names a module by its path, or as "[name]". The kernel writes its dashes as underscores. */
static bool find_in_module(const struct mapping *mapping, struct str path, const char *build_id,
                           struct frame_table *table, struct error *err)
{
    struct str base = path_base(path);
    str_consume(&base, STR("["));
    AUTO_FREE char *name = str_dup(str_take(base, strcspn(base.ptr, ".]")));
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    AUTO_FREE char *notes = mem_printf("/sys/module/%s/notes/.note.gnu.build-id", name);
    AUTO_FREE char *tag = mem_printf("[%s]", name);
    const uint64_t origin = module_address(str_of(name));
    if (!origin || !(build_id[0] ? notes_match(notes, build_id) : origin == mapping->start))
        return fail(err, "the running kernel does not show that build of the module");
    name_addresses(LIVE_LIST, str_of(tag), origin, table);
    return true;
}

bool kernel_find_frames(const struct profile *profile, const struct mapping *mapping,
                        struct frame_table *table, struct error *err)
{
    const struct str path = profile_string(profile, mapping->file);
    const char *build_id = profile_string(profile, mapping->build_id).ptr;
    return is_kernel_itself(path) ? find_in_kernel(mapping, path, build_id, table, err)
                                  : find_in_module(mapping, path, build_id, table, err);
}
