#include "symbols/search.h"

#include <dirent.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/os/dynlib.h"
#include "util/path.h"
#include "util/pool.h"
#include "util/task.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

/* libdebuginfod's interface is this small, so the build does not need its header. */
struct debuginfod_client *debuginfod_begin(void);
void debuginfod_end(struct debuginfod_client *client);
typedef int debuginfod_finder(struct debuginfod_client *client, const unsigned char *build_id,
                              int zero_for_hex, char **path);
debuginfod_finder debuginfod_find_debuginfo, debuginfod_find_executable;

#define DEBUGINFOD_FUNCTIONS(F)                                                                    \
    F(debuginfod_begin)                                                                            \
    F(debuginfod_end)                                                                              \
    F(debuginfod_find_debuginfo)                                                                   \
    F(debuginfod_find_executable)
DYNLIB_NEVER_LINKED(debuginfod, "libdebuginfod.so.1", "libdebuginfod1", DEBUGINFOD_FUNCTIONS);

/* perf pads a short ID with zeros. */
bool build_id_equal(const char *own, const char *recorded)
{
    if (!own || strncasecmp(own, recorded, strlen(own)) != 0)
        return false;
    const char *rest = recorded + strlen(own);
    return !rest[strspn(rest, "0")];
}

bool build_id_matches(const struct elf_file *file, const char *build_id)
{
    /* Some agents record Go's own ID, in hex. */
    return build_id_equal(file->build_id, build_id) || build_id_equal(file->go_build_id, build_id);
}

bool build_id_check(const struct elf_file *file, const char *build_id, struct error *err)
{
    return !build_id[0] || !file->build_id || build_id_matches(file, build_id) ||
           fail(err, "%s has build ID %s, but the profile was recorded on %s", file->path,
                file->build_id, build_id);
}

/* An ID comes from the profile, and must not lead out of a folder. */
static bool is_fit_for_path(const char *build_id)
{
    return strlen(build_id) > 2 && !strchr(build_id, '/') && build_id[0] != '.';
}

void search_folders(string_list *folders)
{
    AUTO_FREE char *standard = mem_printf("%s/pprof/binaries", str_of(getenv("HOME")).ptr);
    struct str rest = str_of(getenv("PPROF_BINARY_PATH"));
    if (!rest.len)
        rest = str_of(standard);
    for (struct str field; str_next_field(&rest, ':', &field);) {
        AUTO_FREE char *folder = str_dup(field);
        struct stat status;
        if (stat(folder, &status) == 0 && S_ISDIR(status.st_mode))
            string_list_add(folders, folder);
    }
}

static void add_folder_entries(string_list *paths, const char *folder, const char *name)
{
    AUTO_FREE char *parent = path_join(str_of(folder), str_of(name));
    struct dirent **entries = NULL;
    const int count = scandir(parent, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        vec_push(paths, path_join(str_of(parent), str_of(entries[i]->d_name)));
        free(entries[i]);
    }
    free(entries);
}

/* The layouts of pprof, perf, LLVM and GDB, in pprof's order. `path` is clean and absolute. */
static void add_binary_paths(string_list *paths, const char *folder, struct str path,
                             const char *id)
{
    const char *base = path_base(path).ptr;
    AUTO_FREE char *dir = str_dup(path_dir(path));
    if (is_fit_for_path(id)) {
        vec_push(paths, mem_printf("%s/%s/%s", folder, id, base));
        add_folder_entries(paths, folder, id);
        vec_push(paths, mem_printf("%s%s/%s", folder, path.ptr, id));
        vec_push(paths, mem_printf("%s/%.2s/%s.debug", folder, id, id + 2));
    }
    if (path.len > 1) {
        vec_push(paths, mem_printf("%s/%s", folder, base));
        vec_push(paths, mem_printf("%s%s", folder, path.ptr));
        vec_push(paths, mem_printf("%s%s.debug", folder, path.ptr));
        vec_push(paths, mem_printf("%s%s/.debug/%s.debug", folder, dir, base));
        vec_push(paths, mem_printf("%s" SYSTEM_DEBUG_FOLDER "%s.debug", folder, path.ptr));
    }
}

struct elf_file *search_binary(const string_list *folders, struct str path, const char *build_id)
{
    /* Cleaned from the root, a path has no ".." left with which to leave a folder. */
    AUTO_FREE char *rooted = path_join(STR("/"), path);
    AUTO_OUT struct out scratch = {0};
    AUTO_FREE char *clean = str_dup(path_clean(str_of(rooted), &scratch));
    CLEANUP(string_list_deinit) string_list paths = {0};
    vec_for_each (folder, folders)
        add_binary_paths(&paths, *folder, str_of(clean), build_id);
    vec_for_each (candidate, &paths) {
        struct error err;
        struct elf_file *file = elf_file_create(path_clean(str_of(*candidate), &scratch).ptr, &err);
        if (file && (!build_id[0] || build_id_matches(file, build_id)))
            return file;
        if (file && !build_id_check(file, build_id, &err))
            warning("%s", err.message);
        elf_file_destroy(&file);
    }
    return NULL;
}

char *perf_cache_path(const char *build_id, const char *suffix)
{
    const char *home = getenv("HOME");
    return home && is_fit_for_path(build_id)
               ? mem_printf("%s/.debug/.build-id/%.2s/%s%s", home, build_id, build_id + 2, suffix)
               : NULL;
}

struct elf_file *search_perf_cache(const char *build_id)
{
    /* Older versions of perf link the ID to the file itself. */
    static const char *const suffixes[] = {"/elf", "/vdso", ""};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        AUTO_FREE char *path = perf_cache_path(build_id, suffixes[i]);
        struct error ignored;
        struct elf_file *file = path ? elf_file_create(path, &ignored) : NULL;
        if (file && build_id_matches(file, build_id))
            return file;
        elf_file_destroy(&file);
    }
    return NULL;
}

/* .gnu_debuglink holds the debug file's name and, in its last four bytes, its CRC. */
static bool belongs_to(const struct elf_file *debug, const char *build_id, struct str link)
{
    if (build_id[0] && debug->build_id)
        return build_id_matches(debug, build_id);
    return link.len > 4 && crc32_z(0, (const Bytef *)debug->bytes.ptr, debug->bytes.len) ==
                               load_le32(str_end(link) - 4);
}

static void add_linked_paths(string_list *paths, const string_list *folders, const char *binary,
                             struct str link)
{
    AUTO_FREE char *name = str_dup(link);
    AUTO_FREE char *real = realpath(binary, NULL);
    AUTO_FREE char *dir = str_dup(path_dir(str_of(real ? real : binary)));
    vec_push(paths, mem_printf("%s/%s", dir, name));
    vec_push(paths, mem_printf("%s/.debug/%s", dir, name));
    vec_for_each (folder, folders) {
        vec_push(paths, mem_printf("%s/%s", *folder, name));
        vec_push(paths, mem_printf("%s%s/%s", *folder, dir, name));
    }
}

struct elf_file *search_debug_file(const struct elf_file *binary, const char *build_id)
{
    CLEANUP(string_list_deinit) string_list folders = {0}, paths = {0};
    search_folders(&folders);
    string_list_add(&folders, SYSTEM_DEBUG_FOLDER);
    if (is_fit_for_path(build_id)) {
        vec_for_each (folder, &folders) {
            vec_push(&paths,
                     mem_printf("%s/.build-id/%.2s/%s.debug", *folder, build_id, build_id + 2));
            vec_push(&paths, mem_printf("%s/%.2s/%s.debug", *folder, build_id, build_id + 2));
        }
        char *cached = perf_cache_path(build_id, "/debug");
        if (cached)
            vec_push(&paths, cached);
    }
    const struct str link = binary ? elf_file_section(binary, ".gnu_debuglink").bytes : STR("");
    if (link.len)
        add_linked_paths(&paths, &folders, binary->path, link);
    vec_for_each (path, &paths) {
        struct error ignored;
        struct elf_file *file = elf_file_create(*path, &ignored);
        /* A link often has the binary's own name, and so leads back to it first. */
        if (file && (elf_file_has_dwarf(file) || elf_file_is_debug_only(file)) &&
            belongs_to(file, build_id, link))
            return file;
        elf_file_destroy(&file);
    }
    return NULL;
}

struct elf_file *search_debuginfod(const char *build_id, enum debuginfod_part part)
{
    if (!str_trim(str_of(getenv("DEBUGINFOD_URLS"))).len || !build_id[0] ||
        build_id[strspn(build_id, "0123456789abcdef")])
        return NULL;
    struct error err;
    if (!debuginfod_load(&err)) {
        error_prefix(&err, "DEBUGINFOD_URLS");
        warning("%s", err.message);
        return NULL;
    }
    struct debuginfod_client *client = debuginfod.debuginfod_begin();
    if (!client)
        return NULL;
    debuginfod_finder *find = part == DEBUGINFOD_CODE ? debuginfod.debuginfod_find_executable
                                                      : debuginfod.debuginfod_find_debuginfo;
    AUTO_FREE char *path = NULL;
    const int fd = find(client, (const unsigned char *)build_id, 0, &path);
    debuginfod.debuginfod_end(client);
    if (fd < 0)
        return NULL;
    close(fd);
    struct elf_file *file = elf_file_create(path, &err);
    if (file && !build_id_matches(file, build_id))
        elf_file_destroy(&file);
    return file;
}
