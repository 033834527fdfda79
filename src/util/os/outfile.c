#include "util/os/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/os/infile.h"
#include "util/path.h"

static mode_t default_mode(void)
{
    const mode_t mask = umask(0077);
    umask(mask);
    return 0666 & ~mask;
}

/* Where a chain of symbolic links ends, whether or not a file is there yet. */
static char *follow_links(const char *path)
{
    char *current = mem_strdup(path), link[PATH_MAX];
    ssize_t length;
    for (int hops = 0; hops < 40 && (length = readlink(current, link, sizeof link)) > 0; hops++) {
        const struct str target = {link, (size_t)length};
        char *next =
            link[0] == '/' ? str_dup(target) : path_join(path_dir(str_of(current)), target);
        free(current);
        current = next;
    }
    return current;
}

bool outfile_open(struct outfile *file, const char *path, struct error *err)
{
    *file = (struct outfile){0};
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return fail(err, "cannot write: %s", strerror(errno));
    /* The file behind /dev/stdout must not be swapped for another. */
    if (exists && (!S_ISREG(status.st_mode) || infile_is_descriptor(path))) {
        const int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (fd < 0)
            return fail(err, "cannot write: %s", strerror(errno));
        out_init_fd(&file->out, fd);
        return true;
    }
    file->target = follow_links(path);
    AUTO_FREE char *directory = str_dup(path_dir(str_of(file->target)));
    if (!tempfile_create(&file->draft, directory, ".cprof-", "", err))
        return false;
    /* Some file systems have no modes; the file is then as good as any other there. */
    (void)fchmod(file->draft.fd, exists ? status.st_mode & 0777 : default_mode());
    out_init_fd(&file->out, file->draft.fd);
    return true;
}

bool outfile_commit(struct outfile *file, struct error *err)
{
    return out_flush(&file->out, err) &&
           (!file->target || tempfile_rename(&file->draft, file->target, err));
}

void outfile_deinit(struct outfile *file)
{
    if (!file->target && file->out.streaming)
        close(file->out.fd);
    tempfile_remove(&file->draft);
    out_deinit(&file->out);
    free(file->target);
    file->target = NULL;
}
