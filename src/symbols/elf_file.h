/* One ELF file, read through libelf. What it hands out lives until the file is destroyed. */
#pragma once

#include "util/error.h"
#include "util/str.h"
#include "util/vec.h"

/* A part of the file that is loaded into memory. */
struct segment {
    uint64_t address, size;
    uint64_t offset, file_size;
    bool executable;
};

struct section {
    const char *name;
    uint64_t address, size;
    struct str bytes; /* as stored; empty if the section takes no room in the file */
    bool executable;
};

/* A named run of code. */
struct symbol {
    uint64_t start, end;
    struct str name;
    bool sized;     /* otherwise it is a label, and `end` is only how far it may reach */
    bool secondary; /* from a separate debug file */
};

typedef VEC(struct symbol) symbol_vec;

/* ELF's own numbers, which macOS has no header for. */
enum elf_type { ELF_RELOCATABLE = 1, ELF_FIXED_EXECUTABLE = 2 };
enum elf_machine {
    ELF_X86 = 3,
    ELF_S390 = 22,
    ELF_X86_64 = 62,
    ELF_ARM64 = 183,
    ELF_RISCV = 243,
};

struct elf_file {
    char *path;
    char *build_id, *go_build_id; /* in hex, or NULL */
    enum elf_type type;
    enum elf_machine machine;
    struct str bytes;
    VEC(struct segment) segments;
    VEC(struct section) sections; /* by ELF's own index */
    struct Elf *elf;
    int fd;
    VEC(char *) buffers; /* inflated or corrected sections, which `elf` points to */
};

#define AUTO_ELF_FILE CLEANUP(elf_file_destroy)

/* Opens nothing but a regular file. NULL on failure; the error does not name the path. */
struct elf_file *elf_file_create(const char *path, struct error *err);
/* Frees `*file`, which may be NULL, and leaves NULL. */
void elf_file_destroy(struct elf_file **file);

/* Appends the code symbols of the full table or the dynamic one, in the table's order. */
void elf_file_read_symbols(const struct elf_file *file, bool dynamic, symbol_vec *symbols);

/*
 * Takes what libelf or libdw gives as its last error. They report a lack of memory
 * as they do damage, and a report must not go on without the names that this would cost.
 */
static inline void check_elfutils_memory(const char *fault)
{
    if (str_is(str_of(fault), "out of memory"))
        out_of_memory();
}

/* The section of this name, or an empty one. */
static inline struct section elf_file_section(const struct elf_file *file, const char *name)
{
    vec_for_each (section, &file->sections)
        if (strcmp(section->name, name) == 0)
            return *section;
    return (struct section){.bytes = STR("")};
}

static inline bool elf_file_has_dwarf(const struct elf_file *file)
{
    return elf_file_section(file, ".debug_info").bytes.len ||
           elf_file_section(file, ".zdebug_info").bytes.len;
}

/* A separate debug file has the headers of the code, but not its bytes. */
static inline bool elf_file_is_debug_only(const struct elf_file *file)
{
    const struct section text = elf_file_section(file, ".text");
    return text.size && !text.bytes.len;
}
