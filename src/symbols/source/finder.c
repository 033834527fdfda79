#include "symbols/source/finder.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "profile/names.h"
#include "symbols/source/places.h"
#include "symbols/source/text.h"
#include "symbols/source/tree.h"
#include "util/pool.h"

/* A profile can name one large file in any number of ways. */
enum { MAX_TOTAL_SIZE = 1 << 30 };

enum { NOT_CODE = -1 };

struct source_finder {
    struct str trim_path;
    bool has_source_path;
    char *search_path; /* -source_path, or the working directory */
    struct pool names;
    VEC(struct source_file *) files; /* by name, less one */
    size_t total_size;

    /* These are made when a file is first not where the profile says. */
    char *folders; /* the working directory, then -source_path, all absolute */
    struct source_places places;
    char *roots; /* of `tree` */
    struct source_tree tree;
};

struct search {
    struct source_finder *finder;
    struct source_file *file;
    struct str recorded;
    struct out looked; /* the places tried, for the advice */
};

static char *working_directory(void)
{
    char *folder = getcwd(NULL, 0);
    return folder ? folder : mem_strdup(".");
}

struct source_finder *source_finder_create(const char *source_path, const char *trim_path)
{
    struct source_finder *finder = mem_zeroed(1, sizeof *finder);
    finder->trim_path = str_of(trim_path);
    finder->has_source_path = source_path;
    finder->search_path = source_path ? mem_strdup(source_path) : working_directory();
    pool_init(&finder->names);
    return finder;
}

void source_finder_destroy(struct source_finder **finder)
{
    struct source_finder *f = *finder;
    vec_for_each (file, &f->files) {
        source_file_deinit(*file);
        free(*file);
    }
    vec_deinit(&f->files);
    pool_deinit(&f->names);
    source_places_deinit(&f->places);
    source_tree_deinit(&f->tree);
    free(f->search_path);
    free(f->folders);
    free(f->roots);
    free(f);
    *finder = NULL;
}

/* Returns 0, NOT_CODE or an errno value. */
static int read_code(const struct source_finder *finder, struct source_file *file, const char *path)
{
    struct source_file found = {0};
    const int code = finder->total_size > MAX_TOTAL_SIZE ? ENOMEM : source_read(&found, path);
    if (code)
        return code;
    if (!source_is_code(&found, finder->has_source_path ? str_of(finder->search_path) : STR(""))) {
        source_file_deinit(&found);
        return NOT_CODE;
    }
    source_file_deinit(file);
    *file = found;
    return 0;
}

static int read_file(struct search *s, const char *path)
{
    const int code = read_code(s->finder, s->file, path);
    if (code == NOT_CODE && !s->file->advice)
        s->file->advice = mem_printf("not showing %s, which does not look like source code; if it "
                                     "is, give its folder to -source_path",
                                     path);
    if (s->file->lines.len)
        s->finder->total_size += (size_t)(str_end(vec_last(&s->file->lines)) - s->file->contents) +
                                 s->file->lines.len * sizeof(struct str);
    return code;
}

static const char *reason(int code)
{
    return code == NOT_CODE ? "Not source code"
           : code == EINVAL ? "Not a regular file"
                            : strerror(code);
}

static void note_place(struct search *s, const char *before, const char *place, const char *after)
{
    AUTO_FREE char *entry = mem_printf("; %s%s%s;", before, place, after);
    if (!s->looked.len)
        out_char(&s->looked, ';');
    if (!str_find(out_contents(&s->looked), str_of(entry)))
        out_puts(&s->looked, entry + 1);
}

static bool try_path(struct search *s, const char *path)
{
    const int code = read_file(s, path);
    AUTO_FREE char *why = mem_printf(" (%s)", reason(code));
    note_place(s, "at ", path, code == ENOENT ? "" : why);
    return code == 0;
}

/* pprof's search: an absolute name as it is, and any other under each folder and its parents. */
static bool try_search_path(struct search *s, struct str name)
{
    if (str_starts_with(name, STR("/"))) {
        AUTO_FREE char *path = str_dup(name);
        return try_path(s, path);
    }
    note_place(s, "in and above ", s->finder->search_path, "");
    for (struct str rest = str_of(s->finder->search_path), first;
         str_next_field(&rest, ':', &first);) {
        for (struct str folder = first.len ? first : STR("."); folder.ptr;
             folder = folder_above(folder)) {
            AUTO_FREE char *path = path_join(folder, name);
            if (read_file(s, path) == 0)
                return true;
        }
    }
    return false;
}

static void prepare_places(struct source_finder *finder)
{
    if (finder->folders)
        return;
    AUTO_OUT struct out folders = {0};
    AUTO_FREE char *here = working_directory();
    out_puts(&folders, here);
    struct str rest = str_of(finder->search_path), entry;
    while (finder->has_source_path && str_next_field(&rest, ':', &entry)) {
        AUTO_FREE char *given = str_dup(entry);
        AUTO_FREE char *absolute = realpath(given, NULL);
        if (absolute)
            out_printf(&folders, ":%s", absolute);
    }
    finder->folders = str_dup(out_contents(&folders));
    source_places_init(&finder->places, str_of(finder->folders));
}

/* The project is -source_path if that is given, and otherwise surrounds the working directory. */
static void prepare_tree(struct source_finder *finder)
{
    if (finder->roots)
        return;
    struct str here, given;
    str_cut(str_of(finder->folders), ':', &here, &given);
    finder->roots = str_dup(finder->has_source_path ? given : project_root(here));
    source_tree_init(&finder->tree, str_of(finder->roots));
}

/* `least` elements at the end of `path`, which is rooted, must be those of one file only. */
static bool try_project(struct search *s, struct str path, size_t least)
{
    prepare_tree(s->finder);
    const struct source_tree *tree = &s->finder->tree;
    if (*s->finder->roots)
        note_place(s, "throughout ", s->finder->roots,
                   tree->too_large ? " (too many files to search)" : "");
    const struct suffix_match match = source_tree_match(tree, path);
    if (match.elements < least)
        return false;
    if (!match.rival.len)
        return try_path(s, match.file.ptr);
    free(s->file->advice);
    s->file->advice = mem_printf("%.*s could be %s or %s; to choose, give -source_path=DIR, where "
                                 "the file is, and -trim_path=%.*s",
                                 STR_ARG(s->recorded), match.file.ptr, match.rival.ptr,
                                 STR_ARG(path_dir(s->recorded)));
    return false;
}

/* The path with slashes and a leading one, and without a drive, a scheme or "." and "..". */
static char *rooted_path(struct str recorded, bool *was_relative)
{
    str_consume(&recorded, STR("file://"));
    if (recorded.len > 2 && isalpha((unsigned char)recorded.ptr[0]) && recorded.ptr[1] == ':')
        recorded = str_drop(recorded, 2);
    /* What `go build -trimpath main.go` calls the package. */
    str_consume(&recorded, STR("command-line-arguments/"));
    *was_relative = !recorded.len || !strchr("/\\", recorded.ptr[0]);
    AUTO_FREE char *path = path_join(STR("/"), recorded);
    for (char *c = path; (c = strchr(c, '\\'));)
        *c = '/';
    AUTO_OUT struct out scratch = {0};
    return str_dup(path_clean(str_of(path), &scratch));
}

static bool try_all(struct search *s, const string_list *paths)
{
    vec_for_each (path, paths)
        if (try_path(s, *path))
            return true;
    return false;
}

/*
 * The JVM knows only a class, from which a reader makes com/example/Shop.java. All of that must
 * match, or the JDK's util/List.java would be the project's. The class may be in another language.
 */
static bool try_jvm_class(struct search *s, struct str path)
{
    static const char *const extensions[] = {"java", "kt", "scala", "groovy"};
    size_t elements = 0;
    for (size_t i = 0; i < path.len; i++)
        elements += path.ptr[i] == '/';
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        struct str stem = str_take(path, path.len - strlen(".java"));
        /* Kotlin puts the functions of Shop.kt into a class ShopKt. */
        if (strcmp(extensions[i], "kt") == 0 && str_ends_with(stem, STR("Kt")))
            stem.len -= strlen("Kt");
        AUTO_FREE char *file = mem_printf("%.*s.%s", (int)stem.len, stem.ptr, extensions[i]);
        if (try_project(s, str_of(file), elements))
            return true;
    }
    return false;
}

/* What the flags say comes first, then what is certain, and last what is only likely. */
static bool search_everywhere(struct search *s, struct str trimmed)
{
    struct source_finder *finder = s->finder;
    const bool has_flags = finder->has_source_path || finder->trim_path.len;
    const bool is_absolute = str_starts_with(s->recorded, STR("/"));
    if ((is_absolute && !finder->trim_path.len && try_search_path(s, s->recorded)) ||
        (has_flags && try_search_path(s, trimmed)))
        return true;

    prepare_places(finder);
    bool relative;
    AUTO_FREE char *rooted = rooted_path(s->recorded, &relative);
    const struct str path = str_of(rooted);
    CLEANUP(string_list_deinit) string_list known = {0};
    const bool is_library =
        path.len == 1 || source_places_list(&finder->places, str_drop(path, relative), &known);
    /* A module's files carry its name, so there "log/log.go" is Go's even if ./log/log.go exists.
     */
    const bool in_module = finder->places.modules.len;
    if ((in_module && try_all(s, &known)) || try_search_path(s, s->recorded) ||
        (!in_module && try_all(s, &known)))
        return true;
    if (relative && str_ends_with(path, STR(".java")) && !str_find(path, STR("/src/")))
        return try_jvm_class(s, path);
    /* Whoever names a folder means for it to be searched, for a library's files too. */
    if (is_library)
        return finder->has_source_path && try_project(s, path, 2);
    return (!has_flags && try_search_path(s, trimmed)) || try_project(s, path, 1);
}

static void explain(struct search *s, struct str trimmed)
{
    struct source_file *file = s->file;
    AUTO_FREE char *name = str_dup(trimmed);
    if (name[0] == '/') {
        AUTO_SOURCE_FILE struct source_file unread = {0};
        const int code = read_code(s->finder, &unread, name);
        const char *why = reason(code ? code : ENOENT);
        file->problem = mem_printf("open %s: %c%s", name, tolower((unsigned char)why[0]), why + 1);
    } else {
        file->problem =
            mem_printf("could not find file %s on path %s", name, s->finder->search_path);
    }
    if (!file->advice)
        file->advice = mem_printf("cannot find %.*s; looked%s -source_path=DIR says where it is",
                                  STR_ARG(s->recorded),
                                  s->looked.len ? out_contents(&s->looked).ptr + 1 : " nowhere;");
}

const struct source_file *source_find(struct source_finder *finder, struct str recorded)
{
    const string_id id = pool_intern(&finder->names, recorded.len ? recorded : STR("?"));
    if (id <= finder->files.len)
        return finder->files.items[id - 1];
    struct search s = {finder, mem_zeroed(1, sizeof *s.file), recorded};
    vec_push(&finder->files, s.file);
    const struct str trimmed =
        path_trimmed(recorded, finder->trim_path, str_of(finder->search_path));
    const bool is_path =
        recorded.len && recorded.len < PATH_MAX && !memchr(recorded.ptr, '\0', recorded.len);
    if (!is_path || !search_everywhere(&s, trimmed))
        explain(&s, trimmed);
    out_deinit(&s.looked);
    return s.file;
}
