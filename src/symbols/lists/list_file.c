#include <errno.h>
#include <sys/stat.h>

#include "symbols/lists/lists.h"

struct list_file list_file_open(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = EINVAL;
        return (struct list_file){0};
    }
    return (struct list_file){fopen(path, "re")};
}

bool list_file_next(struct list_file *list)
{
    const ssize_t length = list->file ? getline(&list->buffer, &list->capacity, list->file) : -1;
    if (length < 0 && list->file && !feof(list->file) && errno == ENOMEM)
        out_of_memory();
    if (length >= 0)
        list->line = str_trim((struct str){list->buffer, (size_t)length});
    return length >= 0;
}

void list_file_close(struct list_file *list)
{
    if (list->file)
        fclose(list->file);
    free(list->buffer);
}
