/* From a directory or an @list to the names of its files. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/stream/lines.h"
#include "load/fleet.h"
#include "util/os/infile.h"
#include "util/path.h"

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Links to directories are not followed, so the walk ends. */
static bool expand_directory(const char *directory, string_list *names, struct error *err)
{
    struct dirent **entries;
    const int count = scandir(directory, &entries, is_visible, by_name);
    if (count < 0)
        return fail(err, "%s: %s", directory, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = path_join(str_of(directory), str_of(entries[i]->d_name));
        struct stat status;
        if (ok && lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            ok = expand_directory(path, names, err);
        else if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
            string_list_add(names, path);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool expand_path(const char *path, string_list *names, struct error *err)
{
    const size_t before = names->len;
    if (!is_directory(path))
        string_list_add(names, path);
    else if (!expand_directory(path, names, err))
        return false;
    return names->len > before || fail(err, "%s: the directory holds no files", path);
}

static bool expand_list(const char *path, string_list *names, struct error *err)
{
    const int fd = infile_open(path);
    if (fd < 0)
        return fail(err, "%s: %s", path, strerror(errno));
    AUTO_STREAM struct stream stream;
    stream_init(&stream, source_from_fd(fd));
    const size_t before = names->len;
    for (struct lines lines = {.stream = &stream}; lines_next(&lines);) {
        if (memchr(lines.line.ptr, '\0', lines.line.len))
            return fail(err, "%s: a list of files must be UTF-8 text, one name to a line", path);
        /* A carriage return alone ends a line too. */
        for (struct str rest = lines.line, line; str_next_field(&rest, '\r', &line);) {
            AUTO_FREE char *name = str_dup(str_trim(line));
            if (name[0] && name[0] != '#' && !expand_path(name, names, err))
                return false;
        }
    }
    if (stream.failed)
        return fail(err, "%s: %s", path, stream.error.message);
    return names->len > before || fail(err, "%s: the list names no files", path);
}

bool fleet_expand(const char *argument, string_list *names, struct error *err)
{
    if (argument[0] == '@' && access(argument, F_OK) != 0)
        return expand_list(argument + 1, names, err);
    return expand_path(argument, names, err);
}
