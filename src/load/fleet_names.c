/* From a directory or an @list to the names of its files. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/input.h"
#include "input/perf/data.h"
#include "input/stream/lines.h"
#include "load/fleet.h"
#include "util/os/infile.h"
#include "util/out.h"
#include "util/path.h"
#include "util/pool.h"
#include "util/task.h"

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

/* The directories that a walk has been in, and those above its start, which a link may lead to. */
struct walk {
    struct pool seen;
    struct planned_output output;
    string_list *names;
};

static bool is_new(struct walk *walk, const struct stat *status)
{
    const uint64_t identity[] = {(uint64_t)status->st_dev, (uint64_t)status->st_ino};
    const size_t known = pool_size(&walk->seen);
    return pool_intern(&walk->seen, (struct str){(const char *)identity, sizeof identity}) >= known;
}

/* A profile that another kind of report would replace is no earlier output, but a mistake. */
static bool is_earlier_output(struct planned_output output, const struct stat *file)
{
    struct stat status;
    if (!output.path || stat(output.path, &status) != 0 || !same_file(&status, file))
        return false;
    AUTO_PROFILE struct profile profile = {0};
    struct error ignored;
    if (!output.is_profile &&
        input_read_file(output.path, (struct input_options){0}, &profile, &ignored))
        return false;
    tell("not reading %s, which is the output", output.path);
    return true;
}

static bool expand_directory(struct walk *walk, const char *directory, struct error *err)
{
    char *recording = perf_folder_recording(directory);
    if (recording) {
        vec_push(walk->names, recording);
        return true;
    }
    struct dirent **entries;
    const int count = scandir(directory, &entries, is_visible, by_name);
    if (count < 0)
        return fail(err, "%s: %s", directory, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = path_join(str_of(directory), str_of(entries[i]->d_name));
        struct stat status;
        if (stat(path, &status) != 0 ||
            (S_ISREG(status.st_mode) && !is_earlier_output(walk->output, &status)))
            string_list_add(walk->names, path);
        else if (ok && S_ISDIR(status.st_mode) && is_new(walk, &status))
            ok = expand_directory(walk, path, err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool walk_from(const char *directory, struct planned_output output, string_list *names,
                      struct error *err)
{
    struct walk walk = {.output = output, .names = names};
    pool_init(&walk.seen);
    AUTO_OUT struct out above = {0};
    out_puts(&above, directory);
    /* The root is its own parent, which ends this. */
    for (struct stat status;
         stat(out_contents(&above).ptr, &status) == 0 && is_new(&walk, &status);)
        out_puts(&above, "/..");
    const bool ok = expand_directory(&walk, directory, err);
    pool_deinit(&walk.seen);
    return ok;
}

static bool expand_path(const char *path, struct planned_output output, string_list *names,
                        struct error *err)
{
    const size_t before = names->len;
    if (!is_directory(path))
        string_list_add(names, path);
    else if (!walk_from(path, output, names, err))
        return false;
    return names->len > before || fail(err, "%s: the directory holds no files", path);
}

static bool expand_list(const char *path, struct planned_output output, string_list *names,
                        struct error *err)
{
    const int fd = infile_open(path);
    if (fd < 0)
        return fail(err, "%s: %s", path, strerror(errno));
    AUTO_STREAM struct stream stream;
    stream_init(&stream, source_from_fd(fd));
    if (!input_unwrap(&stream, false, err))
        return fail_within(err, "%s", path);
    const size_t before = names->len;
    for (struct lines lines = {.stream = &stream}; lines_next(&lines);) {
        if (memchr(lines.line.ptr, '\0', lines.line.len))
            return fail(err, "%s: a list of files must be UTF-8 text, one name to a line", path);
        /* A carriage return alone ends a line too. */
        for (struct str rest = lines.line, line; str_next_field(&rest, '\r', &line);) {
            AUTO_FREE char *name = str_dup(str_trim(line));
            if (name[0] && name[0] != '#' && !expand_path(name, output, names, err))
                return false;
        }
    }
    if (stream.failed)
        return fail(err, "%s: %s", path, stream.error.message);
    return names->len > before || fail(err, "%s: the list names no files", path);
}

bool fleet_expand(const char *argument, struct planned_output output, string_list *names,
                  struct error *err)
{
    if (argument[0] == '@' && access(argument, F_OK) != 0)
        return expand_list(argument + 1, output, names, err);
    return expand_path(argument, output, names, err);
}
