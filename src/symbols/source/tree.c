#include "symbols/source/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/source/text.h"

static bool holds_any(struct str folder, struct str names)
{
    for (struct str name; str_next_field(&names, ' ', &name);)
        if (folder_holds(folder, name))
            return true;
    return false;
}

struct str project_root(struct str folder)
{
    static const char *const markers[] = {
        ".git .hg .jj", "go.work settings.gradle settings.gradle.kts .mvn",
        "go.mod Cargo.toml package.json pyproject.toml pom.xml build.gradle build.gradle.kts"};
    /* A home directory under version control is not one project. */
    const struct str home = str_of(getenv("HOME"));
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        for (struct str above = folder; above.ptr; above = folder_above(above))
            if (!str_equal(above, home) && holds_any(above, str_of(markers[i])))
                return above;
    return folder;
}

struct walk {
    struct source_tree *tree;
    string_list folders; /* yet to be read */
    dev_t device;
    size_t entries;
};

static unsigned char entry_type(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type == DT_UNKNOWN &&
        fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        return (unsigned char)IFTODT(status.st_mode);
    return entry->d_type;
}

/* Links are not followed, and other file systems are not entered. */
static void read_folder(struct walk *walk, const char *path)
{
    struct stat status;
    DIR *folder = stat(path, &status) == 0 && status.st_dev == walk->device ? opendir(path) : NULL;
    if (!folder)
        return;
    AUTO_OUT struct out name = {0};
    for (const struct dirent *entry;
         (entry = readdir(folder)) && ++walk->entries <= MAX_TREE_ENTRIES;) {
        if (entry->d_name[0] == '.' || strcmp(entry->d_name, "node_modules") == 0)
            continue;
        out_clear(&name);
        out_puts(&name, path);
        out_char(&name, '/');
        out_puts(&name, entry->d_name);
        const unsigned char type = entry_type(folder, entry);
        if (type == DT_DIR)
            string_list_add(&walk->folders, out_contents(&name).ptr);
        else if (type == DT_REG)
            vec_push(&walk->tree->paths, arena_copy(&walk->tree->arena, out_contents(&name)));
    }
    closedir(folder);
}

static size_t common_suffix(struct str a, struct str b)
{
    size_t length = 0;
    while (length < MIN(a.len, b.len) && a.ptr[a.len - 1 - length] == b.ptr[b.len - 1 - length])
        length++;
    return length;
}

static int compare_backwards(const void *left, const void *right, void *context)
{
    (void)context;
    const struct str *a = left, *b = right;
    const size_t same = common_suffix(*a, *b);
    if (same == MIN(a->len, b->len))
        return COMPARE(a->len, b->len);
    return COMPARE(a->ptr[a->len - 1 - same], b->ptr[b->len - 1 - same]);
}

void source_tree_init(struct source_tree *tree, struct str roots)
{
    *tree = (struct source_tree){0};
    struct walk walk = {tree};
    for (struct str root; str_next_field(&roots, ':', &root);) {
        AUTO_FREE char *top = str_dup(root);
        struct stat status;
        if (str_is(root, "/") || stat(top, &status) != 0)
            continue;
        walk.device = status.st_dev;
        string_list_add(&walk.folders, top);
        while (walk.folders.len && walk.entries <= MAX_TREE_ENTRIES) {
            AUTO_FREE char *folder = walk.folders.items[--walk.folders.len];
            read_folder(&walk, folder);
        }
    }
    string_list_deinit(&walk.folders);
    tree->too_large = walk.entries > MAX_TREE_ENTRIES;
    if (tree->too_large)
        tree->paths.len = 0;
    vec_sort(&tree->paths, compare_backwards, NULL);
    /* One root may lie within another. */
    size_t kept = 0;
    vec_for_each (path, &tree->paths)
        if (!kept || !str_equal(tree->paths.items[kept - 1], *path))
            tree->paths.items[kept++] = *path;
    tree->paths.len = kept;
}

void source_tree_deinit(struct source_tree *tree)
{
    vec_deinit(&tree->paths);
    arena_deinit(&tree->arena);
}

static size_t count_slashes(struct str path)
{
    size_t slashes = 0;
    for (size_t i = 0; i < path.len; i++)
        slashes += path.ptr[i] == '/';
    return slashes;
}

struct suffix_match source_tree_match(const struct source_tree *tree, struct str path)
{
    size_t low = 0, high = tree->paths.len;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare_backwards(&tree->paths.items[middle], &path, NULL) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    /* The common suffix only shrinks with distance from there, so the best two are close by. */
    struct suffix_match best = {0};
    for (size_t i = low - MIN(low, 2); i < MIN(low + 2, tree->paths.len); i++) {
        const struct str file = tree->paths.items[i];
        const size_t elements = count_slashes(str_drop(path, path.len - common_suffix(file, path)));
        if (elements > best.elements)
            best = (struct suffix_match){elements, file};
        else if (elements && elements == best.elements)
            best.rival = file;
    }
    return best;
}
