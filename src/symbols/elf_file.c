#include "symbols/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/os/dynlib.h"

/* clang-format off */
#define LIBELF_FUNCTIONS(F)                                                                        \
    F(elf_begin) F(elf_end) F(elf_errmsg) F(elf_getdata) F(elf_getdata_rawchunk) F(elf_getphdrnum) \
    F(elf_getscn) F(elf_getshdrnum) F(elf_getshdrstrndx) F(elf_nextscn) F(elf_rawfile)             \
    F(elf_strptr) F(elf_version) F(gelf_getehdr) F(gelf_getnote) F(gelf_getphdr) F(gelf_getshdr)   \
    F(gelf_getsym)
/* clang-format on */
DYNLIB(libelf, "libelf.so.1", "libelf1", LIBELF_FUNCTIONS);

enum { NOTE_GO_BUILD_ID = 4 };

#define TRUNCATED "the file is truncated or damaged"

static void agree_on_version(void)
{
    libelf.elf_version(EV_CURRENT);
}

static bool holds(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->bytes.len && size <= file->bytes.len - offset;
}

static void read_notes(struct elf_file *file, Elf_Data *data)
{
    GElf_Nhdr note;
    size_t at = 0, name_at, body_at;
    while (data && (at = libelf.gelf_getnote(data, at, &note, &name_at, &body_at))) {
        const struct str owner = {(const char *)data->d_buf + name_at, note.n_namesz};
        char **id = NULL;
        if (note.n_type == NT_GNU_BUILD_ID && str_starts_with(owner, STR("GNU\0")))
            id = &file->build_id;
        else if (note.n_type == NOTE_GO_BUILD_ID && str_starts_with(owner, STR("Go\0")))
            id = &file->go_build_id;
        if (id && !*id && note.n_descsz)
            *id = str_to_hex((struct str){(const char *)data->d_buf + body_at, note.n_descsz});
    }
}

static bool read_sections(struct elf_file *file, const GElf_Ehdr *header, struct error *err)
{
    size_t count, names;
    if (!header->e_shoff)
        return true;
    if (libelf.elf_getshdrnum(file->elf, &count) != 0 || !count ||
        libelf.elf_getshdrstrndx(file->elf, &names) != 0)
        return fail(err, TRUNCATED);
    for (size_t i = 0; i < count; i++) {
        Elf_Scn *scn = libelf.elf_getscn(file->elf, i);
        GElf_Shdr s;
        if (!libelf.gelf_getshdr(scn, &s))
            return fail(err, TRUNCATED);
        const bool stored = s.sh_type != SHT_NOBITS && s.sh_type != SHT_NULL;
        if (stored && !holds(file, s.sh_offset, s.sh_size))
            return fail(err, TRUNCATED);
        const char *name = str_of(libelf.elf_strptr(file->elf, names, s.sh_name)).ptr;
        const struct str bytes = str_take(str_drop(file->bytes, s.sh_offset), stored * s.sh_size);
        vec_push(&file->sections,
                 (struct section){name, s.sh_addr, s.sh_size, bytes, s.sh_flags & SHF_EXECINSTR});
        if (s.sh_type == SHT_NOTE)
            read_notes(file, libelf.elf_getdata(scn, NULL));
    }
    return true;
}

static bool read_segments(struct elf_file *file, struct error *err)
{
    size_t count;
    if (libelf.elf_getphdrnum(file->elf, &count) != 0)
        return fail(err, TRUNCATED);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr p;
        if (!libelf.gelf_getphdr(file->elf, (int)i, &p))
            return fail(err, TRUNCATED);
        if (p.p_type == PT_LOAD)
            vec_push(&file->segments, (struct segment){p.p_vaddr, p.p_memsz, p.p_offset, p.p_filesz,
                                                       p.p_flags & PF_X});
        else if (p.p_type == PT_NOTE && !file->sections.len && holds(file, p.p_offset, p.p_filesz))
            read_notes(file, libelf.elf_getdata_rawchunk(file->elf, (int64_t)p.p_offset, p.p_filesz,
                                                         ELF_T_NHDR));
    }
    return true;
}

static bool read_headers(struct elf_file *file, struct error *err)
{
    file->elf = libelf.elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    if (!file->elf || !libelf.gelf_getehdr(file->elf, &header))
        return fail(err, TRUNCATED);
    file->type = header.e_type;
    file->machine = header.e_machine;
    file->bytes.ptr = libelf.elf_rawfile(file->elf, &file->bytes.len);
    if (!file->bytes.ptr)
        return fail(err, "%s", libelf.elf_errmsg(-1));
    return read_sections(file, &header, err) && read_segments(file, err);
}

static bool read_file(struct elf_file *file, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char magic[SELFMAG];
    if (pread(file->fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return fail(err, "not an ELF file");
    if (!libelf_load(err))
        return false;
    pthread_once(&once, agree_on_version);
    const bool ok = read_headers(file, err);
    check_elfutils_memory(libelf.elf_errmsg(-1));
    return ok;
}

struct elf_file *elf_file_create(const char *path, struct error *err)
{
    /* A profile may name anything, and merely opening a device or a pipe has effects. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(err, "not a regular file");
        return NULL;
    }
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        error_set(err, "%s", strerror(errno));
        return NULL;
    }
    struct elf_file *file = mem_alloc(1, sizeof *file);
    *file = (struct elf_file){.path = mem_strdup(path), .fd = fd};
    if (!read_file(file, err))
        elf_file_destroy(&file);
    return file;
}

void elf_file_destroy(struct elf_file **file)
{
    struct elf_file *f = *file;
    if (!f)
        return;
    if (f->elf)
        libelf.elf_end(f->elf);
    close(f->fd);
    vec_deinit(&f->segments);
    vec_deinit(&f->sections);
    vec_for_each (buffer, &f->buffers)
        free(*buffer);
    vec_deinit(&f->buffers);
    free(f->go_build_id);
    free(f->build_id);
    free(f->path);
    free(f);
    *file = NULL;
}

static void add_symbol(const struct elf_file *file, const GElf_Sym *entry, struct str name,
                       symbol_vec *symbols)
{
    const int type = GELF_ST_TYPE(entry->st_info);
    /* On Arm and RISC-V, "$x" and "$d" only tell code from data. */
    const bool is_label = type == STT_NOTYPE && name.ptr[0] != '$';
    if (!name.len || !(type == STT_FUNC || type == STT_GNU_IFUNC || is_label) ||
        entry->st_shndx >= MIN(file->sections.len, SHN_LORESERVE))
        return;
    const struct section *section = &file->sections.items[entry->st_shndx];
    /* Every section of a kernel module starts at 0, and profiles map it from its .text. */
    if (!section->executable || (file->type == ET_REL && strcmp(section->name, ".text") != 0))
        return;
    /* The lowest bit of an Arm address selects the Thumb instruction set. */
    const uint64_t start = entry->st_value - (file->machine == EM_ARM ? entry->st_value % 2 : 0);
    const uint64_t end = entry->st_size ? start + entry->st_size : section->address + section->size;
    /* Go's linker marks assembly functions so, but its profiles do not. */
    if (str_ends_with(name, STR(".abi0")))
        name.len -= strlen(".abi0");
    if (start < end)
        vec_push(symbols, (struct symbol){start, end, name, entry->st_size != 0});
}

void elf_file_read_symbols(const struct elf_file *file, bool dynamic, symbol_vec *symbols)
{
    for (Elf_Scn *scn = NULL; (scn = libelf.elf_nextscn(file->elf, scn));) {
        GElf_Shdr header;
        if (!libelf.gelf_getshdr(scn, &header) ||
            header.sh_type != (dynamic ? SHT_DYNSYM : SHT_SYMTAB))
            continue;
        Elf_Data *data = libelf.elf_getdata(scn, NULL);
        GElf_Sym entry;
        for (int i = 0; libelf.gelf_getsym(data, i, &entry); i++)
            add_symbol(file, &entry,
                       str_of(libelf.elf_strptr(file->elf, header.sh_link, entry.st_name)),
                       symbols);
    }
}
