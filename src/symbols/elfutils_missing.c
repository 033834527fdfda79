/* Stands in for elf_file.c, debug_info.c and call_frames.c. */
#include "symbols/call_frames.h"
#include "symbols/debug_info.h"

#define MISSING "this cprof was built without the libdw-dev package, and cannot read binaries"

struct elf_file *elf_file_create(const char *path, struct error *err)
{
    (void)path;
    error_set(err, MISSING);
    return NULL;
}

void elf_file_destroy(struct elf_file **file)
{
    (void)file;
}

void elf_file_read_symbols(const struct elf_file *file, bool dynamic, symbol_vec *symbols)
{
    (void)file, (void)dynamic, (void)symbols;
}

bool debug_info_find_frames(struct elf_file *file, struct frame_table *table, struct error *err)
{
    (void)file, (void)table;
    return fail(err, MISSING);
}

static struct unwind_table *open_nothing(const void *context, const struct profile *profile,
                                         const struct mapping *mapping, struct error *err)
{
    (void)context, (void)profile, (void)mapping;
    error_set(err, MISSING);
    return NULL;
}

struct unwind_source call_frames_source(const struct symbol_options *options)
{
    return (struct unwind_source){open_nothing, .context = options};
}
