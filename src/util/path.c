#include "util/path.h"

static struct str without_trailing_slashes(struct str path)
{
    while (path.len > 1 && path.ptr[path.len - 1] == '/')
        path.len--;
    return path;
}

struct str path_base(struct str path)
{
    path = without_trailing_slashes(path);
    if (path.len <= 1)
        return path.len ? path : STR(".");
    const char *slash = memrchr(path.ptr, '/', path.len);
    return slash ? str_between(slash + 1, str_end(path)) : path;
}

struct str path_dir(struct str path)
{
    const char *slash = memrchr(path.ptr, '/', path.len);
    return slash ? without_trailing_slashes(str_between(path.ptr, slash + 1)) : STR(".");
}

char *path_join(struct str directory, struct str name)
{
    const char *slash = str_ends_with(directory, STR("/")) ? "" : "/";
    return mem_printf("%.*s%s%.*s", (int)directory.len, directory.ptr, slash, (int)name.len,
                      name.ptr);
}

struct str path_clean(struct str path, struct out *scratch)
{
    if (!path.len || (path.ptr[0] != '.' && path.ptr[path.len - 1] != '/' &&
                      !str_find(path, STR("/.")) && !str_find(path, STR("//"))))
        return path;
    out_clear(scratch);
    const bool rooted = path.ptr[0] == '/';
    if (rooted)
        out_char(scratch, '/');
    size_t floor = scratch->len; /* ".." cannot remove anything before this */
    for (struct str element; str_next_field(&path, '/', &element);) {
        const bool up = str_is(element, "..");
        if (up && scratch->len > floor) {
            while (--scratch->len > floor && scratch->data[scratch->len] != '/')
                continue;
        } else if (element.len && !str_is(element, ".") && !(up && rooted)) {
            if (scratch->len > (rooted ? 1 : 0))
                out_char(scratch, '/');
            out_str(scratch, element);
            floor = up ? scratch->len : floor;
        }
    }
    return scratch->len ? out_contents(scratch) : STR(".");
}
