#include "symbols/binary.h"

#include "symbols/debug_info.h"
#include "symbols/plt.h"
#include "symbols/replaced.h"
#include "symbols/search.h"

enum { SMALL_PAGE = 4 << 10, LARGEST_PAGE = 64 << 10, KERNEL_ALIGNMENT = 2 << 20 };

static struct elf_file *open_recorded(const char *path, const char *build_id, struct error *err)
{
    if (!path[0]) {
        error_set(err, "the profile does not name its binary");
        return NULL;
    }
    if (str_ends_with(str_of(path), STR(REPLACED_MARK))) {
        error_set(err, "%.*s " REPLACED_REASON, (int)(strlen(path) - strlen(REPLACED_MARK)), path);
        return NULL;
    }
    struct elf_file *file = elf_file_create(path, err);
    if (!file)
        error_prefix(err, "%s", path);
    else if (!build_id_check(file, build_id, err))
        elf_file_destroy(&file);
    return file;
}

static struct elf_file *find_debug_file(const struct elf_file *file, const char *build_id)
{
    struct elf_file *debug = search_debug_file(file, build_id);
    return debug ? debug : search_debuginfod(build_id, DEBUGINFOD_DEBUG);
}

static bool open_files(struct binary *binary, const char *path, const char *build_id,
                       enum binary_need need, struct error *err)
{
    struct elf_file *file = open_recorded(path, build_id, err);
    if (!file)
        file = search_perf_cache(build_id);
    if (!file && strcmp(path, VDSO_NAME) == 0)
        file = search_own_vdso(build_id);
    if (file && file->build_id)
        build_id = file->build_id;
    if (need != NEED_NAMES && file && elf_file_is_debug_only(file)) {
        error_set(err, "%s has only debug information, and no code", path);
        binary->debug = file;
        file = NULL;
    }
    if (!file)
        file = need != NEED_NAMES ? search_debuginfod(build_id, DEBUGINFOD_CODE)
                                  : find_debug_file(NULL, build_id);
    binary->file = file;
    if (file && !binary->debug && !elf_file_has_dwarf(file))
        binary->debug = find_debug_file(file, build_id);
    return file != NULL;
}

/*
 * Of several names for one address, the one that counts sorts last: the largest, and then the last
 * in the table, where global names follow local ones. LLVM's tools choose the same.
 */
static int compare_symbols(const void *left, const void *right, void *symbols)
{
    const uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const struct symbol *a = (const struct symbol *)symbols + i;
    const struct symbol *b = (const struct symbol *)symbols + j;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->sized != b->sized)
        return COMPARE(a->sized, b->sized);
    return a->end != b->end ? COMPARE(a->end, b->end) : COMPARE(i, j);
}

/* The same, but for fewer leading underscores and then a shorter name, which come before the table.
 */
static int compare_symbols_by_publicity(const void *left, const void *right, void *symbols)
{
    const struct symbol *a = (const struct symbol *)symbols + *(const uint32_t *)left;
    const struct symbol *b = (const struct symbol *)symbols + *(const uint32_t *)right;
    if (a->start != b->start || a->sized != b->sized || a->end != b->end)
        return compare_symbols(left, right, symbols);
    const int order = COMPARE(strspn(b->name.ptr, "_"), strspn(a->name.ptr, "_"));
    return order                        ? order
           : a->name.len != b->name.len ? COMPARE(b->name.len, a->name.len)
                                        : compare_symbols(left, right, symbols);
}

static void add_in_order(struct binary *binary, const struct symbol *symbol)
{
    if (str_is(symbol->name, "_text"))
        binary->text_mark = symbol->start;
    if (str_is(symbol->name, "_stext"))
        binary->stext_mark = symbol->start;
    if (binary->symbols.len) {
        struct symbol *last = &vec_last(&binary->symbols);
        const bool starts_inside = last->sized && symbol->start < last->end;
        if (last->start == symbol->start)
            binary->symbols.len--;
        else if (starts_inside && (!symbol->sized || symbol->end < last->end))
            return;
        else
            last->end = MIN(last->end, symbol->start);
    }
    vec_push(&binary->symbols, *symbol);
}

static void read_symbols(struct binary *binary, bool prefers_public_names)
{
    AUTO_VEC symbol_vec all = {0};
    elf_file_read_symbols(binary->file, false, &all);
    if (!all.len) {
        if (binary->debug)
            elf_file_read_symbols(binary->debug, false, &all);
        vec_for_each (symbol, &all)
            symbol->secondary = true;
        elf_file_read_symbols(binary->file, true, &all);
        go_table_read_symbols(&binary->go, &all);
    }
    AUTO_FREE uint32_t *order = new_index_map(all.len);
    for (uint32_t i = 0; i < all.len; i++)
        order[i] = i;
    sort_stable(order, all.len, sizeof *order,
                prefers_public_names ? compare_symbols_by_publicity : compare_symbols, all.items);
    for (size_t i = 0; i < all.len; i++)
        add_in_order(binary, &all.items[order[i]]);
}

bool binary_init(struct binary *binary, const struct profile *profile,
                 const struct mapping *mapping, enum binary_need need, struct error *err)
{
    *binary = (struct binary){0};
    if (!open_files(binary, profile_string(profile, mapping->file).ptr,
                    profile_string(profile, mapping->build_id).ptr, need, err))
        return false;
    if (need == NEED_CALL_FRAMES)
        return true;
    go_table_init(&binary->go, binary->file);
    read_symbols(binary, mapping->prefers_public_names);
    return true;
}

void binary_deinit(struct binary *binary)
{
    vec_deinit(&binary->symbols);
    elf_file_destroy(&binary->debug);
    elf_file_destroy(&binary->file);
}

/* The executable segment that has the most bytes of the file in common with the mapping. */
static const struct segment *mapped_segment(const struct elf_file *file, const struct mapping *m)
{
    const struct segment *best = NULL;
    uint64_t most = 0;
    vec_for_each (segment, &file->segments) {
        const uint64_t low = MAX(segment->offset, m->offset);
        const uint64_t high =
            MIN(segment->offset + segment->file_size, m->offset + (m->limit - m->start));
        const uint64_t shared = high > low ? high - low : 0;
        if (segment->executable && (!best || shared > most)) {
            best = segment;
            most = shared;
        }
    }
    return best;
}

/* A kernel's mapping starts at _stext or _text, moved by a multiple of its alignment. */
static uint64_t kernel_bias(const struct binary *binary, const struct mapping *m)
{
    const uint64_t by_stext = m->start - binary->stext_mark, by_text = m->start - binary->text_mark;
    if (!binary->text_mark || by_stext % KERNEL_ALIGNMENT == 0)
        return by_stext;
    return by_text % KERNEL_ALIGNMENT == 0 || by_stext % SMALL_PAGE != 0 ? by_text : by_stext;
}

/* A debug file has lost the offsets of its segments, so the mapping's size has to tell. */
static uint64_t debug_file_bias(const struct elf_file *file, const struct segment *code,
                                const struct mapping *m)
{
    for (uint64_t page = SMALL_PAGE; page <= LARGEST_PAGE; page *= 4) {
        const uint64_t low = code->address & -page;
        const uint64_t high = (code->address + code->size + page - 1) & -page;
        if (m->limit - m->start == high - low)
            return m->start - low;
    }
    return m->start - m->offset - file->segments.items[0].address;
}

uint64_t binary_bias(const struct binary *binary, const struct mapping *m)
{
    const struct elf_file *file = binary->file;
    /* A profiler that knows of no mappings gives one that holds everything, or nothing. */
    if (!m->start && !m->offset && (!m->limit || m->limit == UINT64_MAX))
        return 0;
    const struct segment *code = mapped_segment(file, m);
    if (!code)
        return m->start - m->offset;
    if (code->address >> 63)
        return binary->stext_mark ? kernel_bias(binary, m) : m->start - code->address;
    const uint64_t lowest = file->segments.items[0].address & -(uint64_t)LARGEST_PAGE;
    if (file->type == ELF_FIXED_EXECUTABLE && m->start >= lowest &&
        m->start < code->address + code->size)
        return 0;
    if (elf_file_is_debug_only(file))
        return debug_file_bias(file, code, m);
    return (m->start - m->offset) - (code->address - code->offset);
}

const struct symbol *binary_symbol_at(const struct binary *binary, uint64_t address)
{
    const size_t count = vec_count_below(&binary->symbols, address + 1);
    const struct symbol *symbol = count ? &binary->symbols.items[count - 1] : NULL;
    return symbol && address < symbol->end ? symbol : NULL;
}

/*
 * As in llvm-symbolizer, the binary's own symbols outrank DWARF for the outermost frame: they have
 * the public names. So does any C++ symbol, as DWARF has no full name for a static function.
 */
static bool outranks_dwarf(const struct symbol *symbol)
{
    return symbol->sized && (!symbol->secondary || str_starts_with(symbol->name, STR("_Z")));
}

/* A signal handler returns to the start of the trampoline, so its "call" lies just before that. */
static const struct symbol *symbol_for_frame(const struct binary *binary, uint64_t address)
{
    const struct symbol *symbol = binary_symbol_at(binary, address);
    if (symbol)
        return symbol;
    symbol = binary_symbol_at(binary, address + 1);
    return symbol && str_is(symbol->name, "__restore_rt") ? symbol : NULL;
}

static void name_from_symbols(const struct binary *binary, struct frame_table *table)
{
    AUTO_OUT struct out stub = {0};
    for (size_t i = 0; i < table->addresses.len; i++) {
        const struct symbol *symbol = symbol_for_frame(binary, table->addresses.items[i]);
        struct span *stack = &table->stacks[i];
        if (symbol && !stack->count)
            frame_table_add(table, i, (struct frame){0});
        out_clear(&stub);
        if (!stack->count && plt_name(binary, table->addresses.items[i], &stub))
            frame_table_add(table, i,
                            (struct frame){pool_intern(&table->strings, out_contents(&stub))});
        if (!stack->count)
            continue;
        struct frame *outermost = &table->frames.items[stack->first + stack->count - 1];
        if (symbol && (outranks_dwarf(symbol) || !outermost->function)) {
            outermost->function = pool_intern(&table->strings, symbol->name);
            outermost->readable = false;
        }
        if (!outermost->function)
            stack->count = 0;
    }
}

bool binary_find_frames(const struct binary *binary, struct frame_table *table, bool names_only,
                        struct error *err)
{
    struct elf_file *described = binary->debug ? binary->debug : binary->file;
    bool ok = true;
    /* The DWARF of a kernel module is meaningless until it is relocated. */
    if (!names_only && described->type != ELF_RELOCATABLE && elf_file_has_dwarf(described))
        ok = debug_info_find_frames(described, table, err) ||
             fail_within(err, "%s", described->path);
    else if (binary->go.problem)
        ok = names_only || fail(err, "%s: %s", binary->file->path, binary->go.problem);
    if (!names_only)
        go_table_find_frames(&binary->go, table);
    name_from_symbols(binary, table);
    return ok;
}
