/* A stub jumps through a slot of the GOT, and the slot's relocation names the function. */
#include "symbols/plt.h"

enum { X86_JUMP_SIZE = 6, LONGEST_ARM64_STUB = 24 };
/* The layouts of Elf64_Rela and Elf64_Sym. */
enum { RELOCATION_SIZE = 24, RELOCATION_INFO = 8, RELOCATION_ADDEND = 16, SYMBOL_SIZE = 24 };

static const struct section *plt_section_at(const struct elf_file *file, uint64_t address)
{
    vec_for_each (section, &file->sections)
        if (section->executable && address - section->address < section->bytes.len &&
            (str_starts_with(str_of(section->name), STR(".plt")) ||
             !strcmp(section->name, ".iplt")))
            return section;
    return NULL;
}

/* Linkers put different things before the `jmp *slot(%rip)`. */
static uint64_t x86_slot(const struct section *plt, uint64_t offset)
{
    const bool is_short =
        !strcmp(plt->name, ".plt.got") && str_starts_with(plt->bytes, STR("\xff\x25"));
    const size_t size = is_short ? 8 : 16;
    const struct str stub = str_take(str_drop(plt->bytes, offset / size * size), size);
    const char *jump = str_find(stub, STR("\xff\x25"));
    if (!jump || str_end(stub) - jump < X86_JUMP_SIZE)
        return 0;
    return plt->address + (uint64_t)(jump - plt->bytes.ptr) + X86_JUMP_SIZE +
           (uint64_t)(int32_t)load_le32(jump + 2);
}

/* `adrp x16, page` and `ldr x17, [x16, offset]`, perhaps after a landing pad. */
static uint64_t arm64_slot(const struct section *plt, uint64_t offset)
{
    const uint32_t landing_pad = 0xd503245f;
    offset &= ~UINT64_C(3);
    if (offset + 4 <= plt->bytes.len && load_le32(plt->bytes.ptr + offset) == landing_pad)
        offset += 4;
    for (uint64_t back = 0; back <= offset && back < LONGEST_ARM64_STUB; back += 4) {
        const struct str code = str_drop(plt->bytes, offset - back);
        const uint32_t adrp = code.len >= 8 ? load_le32(code.ptr) : 0;
        if ((adrp & 0x9f00001f) != 0x90000010)
            continue;
        const int64_t pages = (int32_t)((adrp >> 5 & 0x7ffff) << 13 | (adrp >> 29 & 3) << 11) >> 11;
        return ((plt->address + offset - back) & ~UINT64_C(0xfff)) + (uint64_t)pages * 0x1000 +
               (load_le32(code.ptr + 4) >> 10 & 0xfff) * sizeof(uint64_t);
    }
    return 0;
}

/* A relocation without a symbol points at the function that picks an implementation. */
static struct str target_of(const struct binary *binary, const char *relocation)
{
    const uint64_t index = load_le64(relocation + RELOCATION_INFO) >> 32;
    if (!index) {
        const struct symbol *chooser =
            binary_symbol_at(binary, load_le64(relocation + RELOCATION_ADDEND));
        return chooser ? chooser->name : STR("");
    }
    const struct str symbols = elf_file_section(binary->file, ".dynsym").bytes;
    const struct str names = elf_file_section(binary->file, ".dynstr").bytes;
    if (index >= symbols.len / SYMBOL_SIZE || !names.len)
        return STR("");
    const struct str name = str_drop(names, load_le32(symbols.ptr + index * SYMBOL_SIZE));
    return str_take(name, strnlen(name.ptr, name.len));
}

static struct str function_in_slot(const struct binary *binary, uint64_t slot)
{
    static const char *const tables[] = {".rela.plt", ".rela.dyn"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const struct str table = elf_file_section(binary->file, tables[i]).bytes;
        for (size_t at = 0; at + RELOCATION_SIZE <= table.len; at += RELOCATION_SIZE)
            if (load_le64(table.ptr + at) == slot)
                return target_of(binary, table.ptr + at);
    }
    return STR("");
}

bool plt_name(const struct binary *binary, uint64_t address, struct out *name)
{
    const struct elf_file *file = binary->file;
    const struct section *plt = plt_section_at(file, address);
    if (!plt || (file->machine != ELF_X86_64 && file->machine != ELF_ARM64))
        return false;
    const uint64_t offset = address - plt->address;
    out_str(name, function_in_slot(binary, file->machine == ELF_X86_64 ? x86_slot(plt, offset)
                                                                       : arm64_slot(plt, offset)));
    out_puts(name, PLT_SUFFIX);
    return true;
}
