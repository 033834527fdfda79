#include "symbols/source/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/os/descriptor.h"
#include "util/os/infile.h"

enum { MAX_SOURCE_SIZE = 64 << 20 };

int source_read(struct source_file *file, const char *path)
{
    /* Merely opening a device can do something. O_NONBLOCK is for a FIFO that is swapped in. */
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return EINVAL;
    if (status.st_size > MAX_SOURCE_SIZE)
        return EFBIG;
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    char *contents = mem_alloc((size_t)status.st_size, 1);
    const ssize_t size = UNINTERRUPTED(read(fd, contents, (size_t)status.st_size));
    const int code = errno;
    close(fd);
    if (size < 0) {
        free(contents);
        return code;
    }
    file->contents = contents;
    file->modified_nanos = file_modified_nanos(&status);
    file->path = mem_strdup(path);
    struct str rest = {contents, (size_t)size}, line;
    while (rest.len && str_next_field(&rest, '\n', &line))
        vec_push(&file->lines, str_take(line, line.len - str_ends_with(line, STR("\r"))));
    return 0;
}

void source_file_deinit(struct source_file *file)
{
    vec_deinit(&file->lines);
    free(file->path);
    free(file->problem);
    free(file->advice);
    free(file->contents);
}

bool folder_holds(struct str folder, struct str name)
{
    AUTO_FREE char *path = path_join(folder, name);
    return access(path, F_OK) == 0;
}
