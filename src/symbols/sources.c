#include "symbols/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/names.h"
#include "util/path.h"
#include "util/pool.h"

enum { MAX_SOURCE_SIZE = 256 << 20 };

struct source_finder {
    struct str trim_path;
    char *search_path;
    struct pool names;
    VEC(struct source_file *) files; /* by name, less one */
};

struct source_finder *source_finder_create(const char *source_path, const char *trim_path)
{
    struct source_finder *finder = xcalloc(1, sizeof *finder);
    finder->trim_path = str_of(trim_path);
    finder->search_path = source_path ? xstrdup(source_path) : getcwd(NULL, 0);
    pool_init(&finder->names);
    return finder;
}

void source_finder_destroy(struct source_finder **finder)
{
    vec_for_each (file, &(*finder)->files) {
        vec_deinit(&(*file)->lines);
        free((*file)->problem);
        free((*file)->contents);
        free(*file);
    }
    vec_deinit(&(*finder)->files);
    pool_deinit(&(*finder)->names);
    free((*finder)->search_path);
    free(*finder);
}

static bool read_source(struct source_file *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_SIZE)
        return false;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    file->contents = xmalloc((size_t)status.st_size, 1);
    const ssize_t size = read(fd, file->contents, (size_t)status.st_size);
    close(fd);
    struct str rest = {file->contents, (size_t)MAX(size, 0)}, line;
    while (rest.len && str_next_field(&rest, '\n', &line))
        vec_push(&file->lines, str_take(line, line.len - str_ends_with(line, STR("\r"))));
    return true;
}

static bool search(struct source_file *file, struct str search_path, struct str name)
{
    for (struct str folder; str_next_field(&search_path, ':', &folder);) {
        for (;; folder = path_dir(folder)) {
            AUTO_FREE char *path = path_join(folder, name);
            if (read_source(file, path))
                return true;
            if (str_equal(folder, path_dir(folder)))
                break;
        }
    }
    return false;
}

const struct source_file *source_find(struct source_finder *finder, struct str recorded)
{
    const string_id id = pool_intern(&finder->names, recorded.len ? recorded : STR("?"));
    if (id <= finder->files.len)
        return finder->files.items[id - 1];
    struct source_file *file = xcalloc(1, sizeof *file);
    vec_push(&finder->files, file);
    const struct str search_path = str_of(finder->search_path);
    AUTO_FREE char *as_recorded = str_dup(recorded);
    AUTO_FREE char *name = str_dup(path_trimmed(recorded, finder->trim_path, search_path));
    if (as_recorded[0] == '/' && !finder->trim_path.len && read_source(file, as_recorded))
        return file;
    if (name[0] == '/' && !read_source(file, name))
        file->problem = xasprintf("open %s: no such file or directory", name);
    else if (name[0] != '/' && !search(file, search_path, str_of(name)))
        file->problem = xasprintf("could not find file %s on path %s", name, search_path.ptr);
    return file;
}
