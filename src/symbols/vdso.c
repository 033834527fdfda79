/* The kernel's code in every process has no file, but this process has the same code if it runs
 * under the same kernel. */
#include <unistd.h>

#include "symbols/lists/lists.h"
#include "symbols/search.h"
#include "util/os/tempfile.h"
#include "util/scan.h"

static struct str own_vdso(void)
{
    AUTO_LIST_FILE struct list_file maps = list_file_open("/proc/self/maps");
    for (uint64_t start, end; list_file_next(&maps);)
        if (str_ends_with(maps.line, STR(" " VDSO_NAME)) && scan(&maps.line, "%x-%x", &start, &end))
            /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            return (struct str){(const char *)(uintptr_t)start, (size_t)(end - start)};
    return STR("");
}

struct elf_file *search_own_vdso(const char *build_id)
{
    const struct str code = own_vdso();
    CLEANUP(tempfile_remove) struct tempfile copy = {0};
    struct error ignored;
    if (!code.len || !tempfile_create(&copy, tempfile_directory(), "cprof", ".vdso", &ignored) ||
        write(copy.fd, code.ptr, code.len) != (ssize_t)code.len)
        return NULL;
    struct elf_file *file = elf_file_create(copy.path, &ignored);
    if (file && !build_id_matches(file, build_id))
        elf_file_destroy(&file);
    return file;
}
