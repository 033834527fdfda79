/* Tells comments from code, without parsing. Where it cannot be sure, a line counts as code. */
#include "symbols/source/finder.h"

/* In C, Rust and JavaScript a line that starts with '#' is code; in these, "//" may be. */
static bool uses_hash_comments(const struct source_file *file)
{
    static const char *const extensions[] = {".py", ".pyx", ".rb", ".sh",
                                             ".pl", ".pm",  ".jl", ".R"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (str_ends_with(str_of(file->path), str_of(extensions[i])))
            return true;
    return false;
}

/* A line that starts with '*' may also go on with a product, or follow a pointer. */
static bool continues_block_comment(const struct source_file *file, int64_t number)
{
    while (--number >= 1) {
        const struct str line = str_trim(source_line(file, number));
        if (str_find(line, STR("*/")))
            return false;
        if (!str_starts_with(line, STR("*")))
            return str_starts_with(line, STR("/*"));
    }
    return false;
}

bool source_line_has_code(const struct source_file *file, int64_t number)
{
    const struct str line = str_trim(source_line(file, number));
    if (!line.len)
        return false;
    if (uses_hash_comments(file))
        return line.ptr[0] != '#';
    if (str_starts_with(line, STR("/*")) ||
        (line.ptr[0] == '*' && continues_block_comment(file, number))) {
        const char *end = str_find(line, STR("*/"));
        return end && end + 2 < str_end(line);
    }
    return !str_starts_with(line, STR("//"));
}
