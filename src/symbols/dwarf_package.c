#include "symbols/dwarf_package.h"

#include <dwarf.h>
#include <gelf.h>

#include "symbols/dwarf_sections.h"
#include "util/os/dynlib.h"
#include "util/out.h"

#define LIBELF_FUNCTIONS(F)                                                                        \
    F(elf_end)                                                                                     \
    F(elf_getscn)                                                                                  \
    F(elf_memory)
DYNLIB(libelf, "libelf.so.1", "libelf1", LIBELF_FUNCTIONS);
/* clang-format off */
#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwarf_attr) F(dwarf_cu_info) F(dwarf_end) F(dwarf_formudata) F(dwarf_get_units)
/* clang-format on */
DYNLIB(libdw, "libdw.so.1", "libdw1", LIBDW_FUNCTIONS);

/* What a unit needs. The package's index lists the parts of those that have a column. */
enum { INFO, ABBREV, STR_OFFSETS, RNGLISTS, STRINGS, ADDRESSES, RANGES, PART_COUNT };
static const struct {
    const char *name;
    uint32_t column;
} parts[PART_COUNT] = {
    [INFO] = {".debug_info.dwo", DW_SECT_INFO},
    [ABBREV] = {".debug_abbrev.dwo", DW_SECT_ABBREV},
    [STR_OFFSETS] = {".debug_str_offsets.dwo", DW_SECT_STR_OFFSETS},
    [RNGLISTS] = {".debug_rnglists.dwo", DW_SECT_RNGLISTS},
    [STRINGS] = {".debug_str.dwo"},
    [ADDRESSES] = {".debug_addr.dwo"},
    [RANGES] = {".debug_ranges.dwo"},
};

/* The start of an ELF file with those sections, whose contents lie elsewhere. */
struct headers {
    Elf64_Ehdr file;
    Elf64_Shdr sections[2 + PART_COUNT];
    char names[32 * PART_COUNT];
};

struct elf_file *dwarf_package_create(const struct elf_file *program)
{
    AUTO_FREE char *real = realpath(program->path, NULL);
    const char *const paths[] = {program->path, real ? real : program->path};
    struct elf_file *package = NULL;
    struct error err;
    for (size_t i = 0; i < COUNT_OF(paths) && !package; i++) {
        struct str path = str_of(paths[i]);
        path.len -= str_ends_with(path, STR(".debug")) ? strlen(".debug") : 0;
        AUTO_FREE char *name = mem_printf("%.*s.dwp", (int)path.len, path.ptr);
        package = elf_file_create(name, &err);
    }
    if (package &&
        !(libelf_load(&err) && libdw_load(&err) && dwarf_sections_prepare(package, &err)))
        elf_file_destroy(&package);
    return package;
}

static uint32_t field_at(struct str index, uint64_t field)
{
    return field < index.len / 4 ? load_le32(index.ptr + 4 * field) : 0;
}

/*
 * The index has four fields of header; a hash table of unit IDs, and then of their rows; a row that
 * names the columns; the rows of offsets; and the rows of sizes. See DWARF 5, section 7.3.5.
 */
static bool cut_out_unit(struct str index, uint64_t id, struct str *contents)
{
    const uint64_t columns = field_at(index, 1), rows = field_at(index, 2);
    const uint64_t slots = field_at(index, 3), titles = 4 + 3 * slots;
    if (titles + columns > index.len / 4)
        return false;
    uint64_t row = 0;
    for (uint64_t tries = 0, at = id; tries < slots && !row; tries++, at += id >> 32 | 1) {
        const uint64_t slot = at & (slots - 1);
        if (load_le64(index.ptr + 16 + 8 * slot) == id)
            row = field_at(index, 4 + 2 * slots + slot);
    }
    for (uint64_t column = 0; row && column < columns; column++) {
        const uint64_t cell = titles + row * columns + column;
        for (size_t i = 0; i < STRINGS; i++)
            if (parts[i].column == field_at(index, titles + column))
                contents[i] = str_take(str_drop(contents[i], field_at(index, cell)),
                                       field_at(index, cell + rows * columns));
    }
    return row;
}

/* The part of one of the program's sections that starts where the skeleton says. */
static struct str from_base(const struct elf_file *program, const char *section,
                            Dwarf_Die *skeleton, unsigned name, unsigned older_name)
{
    Dwarf_Attribute a;
    Dwarf_Word base = 0;
    if (libdw.dwarf_attr(skeleton, name, &a) || libdw.dwarf_attr(skeleton, older_name, &a))
        libdw.dwarf_formudata(&a, &base);
    return str_drop(elf_file_section(program, section).bytes, base);
}

static struct headers *create_headers(void)
{
    struct headers *h = mem_zeroed(1, sizeof *h);
    h->file = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_version = EV_CURRENT,
        .e_shoff = offsetof(struct headers, sections),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = COUNT_OF(h->sections),
        .e_shstrndx = 1,
    };
    h->sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                  .sh_offset = offsetof(struct headers, names),
                                  .sh_size = sizeof h->names};
    char *name = h->names;
    for (size_t i = 0; i < PART_COUNT; i++) {
        h->sections[2 + i] =
            (Elf64_Shdr){(uint32_t)(++name - h->names), SHT_PROGBITS, .sh_size = 1};
        name = stpcpy(name, parts[i].name);
    }
    return h;
}

bool package_unit_init(struct package_unit *unit, const struct elf_file *package,
                       const struct elf_file *program, Dwarf_Die *skeleton)
{
    *unit = (struct package_unit){0};
    struct str contents[PART_COUNT];
    for (size_t i = 0; i < PART_COUNT; i++)
        contents[i] = elf_file_section(package, parts[i].name).bytes;
    uint64_t id;
    if (libdw.dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) != 0 ||
        !cut_out_unit(elf_file_section(package, ".debug_cu_index").bytes, id, contents))
        return false;
    contents[ADDRESSES] =
        from_base(program, ".debug_addr", skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base);
    contents[RANGES] =
        from_base(program, ".debug_ranges", skeleton, DW_AT_GNU_ranges_base, DW_AT_GNU_ranges_base);
    unit->headers = create_headers();
    unit->elf = libelf.elf_memory(unit->headers, sizeof(struct headers));
    if (!unit->elf)
        out_of_memory();
    for (size_t i = 0; i < PART_COUNT; i++)
        dwarf_section_point_at(libelf.elf_getscn(unit->elf, 2 + i), contents[i]);
    unit->dwarf = dwarf_open(unit->elf);
    Dwarf_CU *first;
    return libdw.dwarf_get_units(unit->dwarf, NULL, &first, NULL, NULL, &unit->root, NULL) == 0;
}

void package_unit_deinit(struct package_unit *unit)
{
    if (unit->dwarf)
        libdw.dwarf_end(unit->dwarf);
    if (unit->elf)
        libelf.elf_end(unit->elf);
    free(unit->headers);
}
