#include "symbols/dwarf_sections.h"

#include <elfutils/libdw.h>
#include <gelf.h>

#include "util/flate.h"
#include "util/os/dynlib.h"
#include "util/os/memory.h"
#include "util/os/parallel.h"

/* clang-format off */
#define LIBELF_FUNCTIONS(F)                                                                        \
    F(elf_compress) F(elf_errmsg) F(elf_getdata) F(elf_getscn) F(elf_ndxscn) F(elf_rawdata)        \
    F(gelf_fsize) F(gelf_getchdr) F(gelf_getshdr) F(gelf_update_shdr)
/* clang-format on */
DYNLIB(libelf, "libelf.so.1", "libelf1", LIBELF_FUNCTIONS);
#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwarf_begin_elf)                                                                             \
    F(dwarf_errmsg)                                                                                \
    F(dwarf_new_oom_handler)
DYNLIB(libdw, "libdw.so.1", "libdw1", LIBDW_FUNCTIONS);

enum { BEST_DEFLATE_RATIO = 1032 };

/* libdw would inflate the sections itself, but one after another, and at half the speed. */
struct inflation {
    Elf_Scn *scn;
    const char *name;
    struct str packed;
    uint32_t size;
    char *bytes; /* NULL if the section is damaged */
};

typedef VEC(struct inflation) inflation_vec;

/* libdw inflates every debug section that it sees, and these large ones say nothing of lines. */
static bool is_unneeded(const char *name)
{
    static const char *const prefixes[] = {".debug_loc", ".debug_mac", ".debug_frame", ".debug_pub",
                                           ".debug_aranges"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts_with(str_of(name), str_of(prefixes[i])))
            return true;
    return false;
}

/*
 * libelf lets a program set d_buf and
 * d_size to change a section's data. Doing so for the raw data is not documented, but newer libdws
 * read that, and libdw has no call that takes a section's bytes: dwarf_begin_elf() takes a whole
 * ELF file. Building one in memory for it would copy every debug section, often gigabytes.
 */
bool dwarf_section_point_at(Elf_Scn *scn, struct str bytes)
{
    Elf_Data *const views[] = {libelf.elf_getdata(scn, NULL), libelf.elf_rawdata(scn, NULL)};
    if (!views[0] || !views[1])
        return false;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        views[i]->d_buf = (char *)bytes.ptr;
        views[i]->d_size = bytes.len;
    }
    return true;
}

/* The file takes over `bytes`. */
static void replace_contents(struct elf_file *file, Elf_Scn *scn, char *bytes, size_t size)
{
    vec_push(&file->buffers, bytes);
    const struct str contents = {bytes, size};
    GElf_Shdr header;
    if (!dwarf_section_point_at(scn, contents) || !libelf.gelf_getshdr(scn, &header))
        return;
    file->sections.items[libelf.elf_ndxscn(scn)].bytes = contents;
    header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    libelf.gelf_update_shdr(scn, &header);
}

static void hide(Elf_Scn *scn)
{
    GElf_Shdr header;
    if (!libelf.gelf_getshdr(scn, &header))
        return;
    header.sh_type = SHT_NOBITS;
    libelf.gelf_update_shdr(scn, &header);
}

/* Leaves all but zlib to libelf. False if the section cannot be inflated. */
static bool plan_inflation(const struct elf_file *file, Elf_Scn *scn, const struct section *section,
                           inflation_vec *plan)
{
    GElf_Chdr header;
    if (!libelf.gelf_getchdr(scn, &header))
        return false;
    if (header.ch_type != ELFCOMPRESS_ZLIB)
        return libelf.elf_compress(scn, 0, 0) > 0;
    if (header.ch_size / BEST_DEFLATE_RATIO > section->bytes.len)
        return false;
    if (header.ch_size > UINT32_MAX)
        return libelf.elf_compress(scn, 0, 0) > 0;
    const size_t header_size = libelf.gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    vec_push(plan, (struct inflation){scn, section->name, str_drop(section->bytes, header_size),
                                      (uint32_t)header.ch_size});
    return true;
}

static void inflate_sections(void *context, unsigned worker, size_t begin, size_t end)
{
    (void)worker;
    struct inflation *const plan = context;
    for (struct inflation *section = plan + begin; section < plan + end; section++) {
        section->bytes = mem_alloc(section->size, 1);
        if (!inflate_exactly(section->packed, section->bytes, section->size)) {
            free(section->bytes);
            section->bytes = NULL;
        }
    }
}

/*
 * A linker leaves the lines of the functions that it discards at address 0, and libdw sorts them
 * in among those of any live code that lies as low. This moves them out of the way.
 */
static void move_discarded_lines(struct elf_file *file, Elf_Scn *scn)
{
    const struct str set_address_to_zero = STR("\0\x09\x02\0\0\0\0\0\0\0\0");
    const Elf_Data *data = libelf.elf_getdata(scn, NULL);
    if (!data || !data->d_buf ||
        !str_find((struct str){data->d_buf, data->d_size}, set_address_to_zero))
        return;
    char *const copy = memcpy(mem_alloc(data->d_size, 1), data->d_buf, data->d_size);
    char *const end = copy + data->d_size;
    for (char *at = copy; (at = (char *)str_find(str_between(at, end), set_address_to_zero));) {
        at += set_address_to_zero.len;
        memset(at - sizeof(uint64_t), 0x7f, sizeof(uint64_t));
    }
    replace_contents(file, scn, copy, data->d_size);
}

bool dwarf_sections_prepare(struct elf_file *file, struct error *err)
{
    if (!libelf_load(err) || !libdw_load(err))
        return false;
    AUTO_VEC inflation_vec plan = {0};
    Elf_Scn *lines = NULL;
    const char *damaged = NULL;
    for (size_t i = 0; i < file->sections.len; i++) {
        const struct section *section = &file->sections.items[i];
        Elf_Scn *scn = libelf.elf_getscn(file->elf, i);
        GElf_Shdr header;
        if (!str_starts_with(str_of(section->name), STR(".debug_")) ||
            !libelf.gelf_getshdr(scn, &header))
            continue;
        if (is_unneeded(section->name)) {
            hide(scn);
        } else if (header.sh_flags & SHF_COMPRESSED && !plan_inflation(file, scn, section, &plan)) {
            damaged = section->name;
        }
        if (strcmp(section->name, ".debug_line") == 0)
            lines = scn;
    }
    parallel_for(plan.len, 1, parallel_workers_for(plan.len, 1), inflate_sections, plan.items);
    vec_for_each (section, &plan) {
        if (section->bytes)
            replace_contents(file, section->scn, section->bytes, section->size);
        else
            damaged = section->name;
    }
    check_elfutils_memory(libelf.elf_errmsg(-1));
    if (damaged)
        return fail(err, "%s does not decompress", damaged);
    if (lines)
        move_discarded_lines(file, lines);
    return true;
}

bool dwarf_sections_keep_frames(struct elf_file *file)
{
    struct error ignored;
    if (!libelf_load(&ignored) || !libdw_load(&ignored))
        return false;
    bool found = false;
    for (size_t i = 0; i < file->sections.len; i++) {
        struct str name = str_of(file->sections.items[i].name);
        if (!str_consume(&name, STR(".debug_")) && !str_consume(&name, STR(".zdebug_")))
            continue;
        if (str_is(name, "frame"))
            found = true;
        else
            hide(libelf.elf_getscn(file->elf, i));
    }
    return found;
}

/* libdw's own handler exits with 1, which would tell a script of a regression. */
static __attribute__((noreturn)) void on_lack_of_memory(void)
{
    out_of_memory();
}

struct Dwarf *dwarf_open(struct Elf *elf)
{
    Dwarf *dwarf = libdw.dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    dwarf_check_memory();
    if (dwarf)
        libdw.dwarf_new_oom_handler(dwarf, on_lack_of_memory);
    return dwarf;
}

const char *dwarf_fault(void)
{
    dwarf_check_memory();
    return libdw.dwarf_errmsg(-1);
}

void dwarf_check_memory(void)
{
    check_elfutils_memory(libdw.dwarf_errmsg(-1));
    mem_check_room();
}
