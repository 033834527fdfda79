#include "symbols/source/places.h"

#include <ctype.h>
#include <dirent.h>

#include "symbols/source/text.h"
#include "util/path.h"

/* $`variable`, or else `usual` in the home directory, or else NULL. */
static char *configured_folder(const char *variable, struct str usual)
{
    const struct str value = str_of(getenv(variable)), home = str_of(getenv("HOME"));
    return value.len ? str_dup(value) : home.len ? path_join(home, usual) : NULL;
}

/* The file that `go env -w` writes; it has no lines if there is none. */
static void read_go_settings(struct source_file *settings)
{
    AUTO_FREE char *config = configured_folder("XDG_CONFIG_HOME", STR(".config"));
    AUTO_FREE char *usual = path_join(str_of(config), STR("go/env"));
    const char *chosen = getenv("GOENV");
    source_read(settings, chosen && *chosen ? chosen : usual);
}

static struct str go_setting(const struct source_file *settings, const char *name)
{
    struct str key, value = str_of(getenv(name));
    if (value.len)
        return value;
    vec_for_each (line, &settings->lines)
        if (str_cut(*line, '=', &key, &value) && str_is(key, name))
            return value;
    return STR("");
}

static char *find_goroot(struct str setting)
{
    if (setting.len)
        return str_dup(setting);
    for (struct str rest = str_of(getenv("PATH")), folder; str_next_field(&rest, ':', &folder);) {
        AUTO_FREE char *link = path_join(folder, STR("go"));
        AUTO_FREE char *program = realpath(link, NULL);
        const struct str root = path_dir(path_dir(str_of(program)));
        if (program && folder_holds(root, STR("src/runtime")))
            return str_dup(root);
    }
    static const char *const usual[] = {"/usr/local/go", "/usr/lib/go", "/usr/lib/golang",
                                        "/snap/go/current"};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (folder_holds(str_of(usual[i]), STR("src/runtime")))
            return mem_strdup(usual[i]);
    return NULL;
}

static char *find_module_cache(const struct source_file *settings)
{
    struct str cache = go_setting(settings, "GOMODCACHE"), first, others;
    if (cache.len)
        return str_dup(cache);
    str_cut(go_setting(settings, "GOPATH"), ':', &first, &others);
    return first.len ? path_join(first, STR("pkg/mod"))
                     : configured_folder("GOMODCACHE", STR("go/pkg/mod"));
}

/* The first word of a part of go.mod, without its quotes. */
static struct str first_word(struct str text)
{
    text = str_trim(text);
    const bool quoted = str_consume(&text, STR("\""));
    size_t length = 0;
    while (length < text.len && !strchr(quoted ? "\"" : " \t", text.ptr[length]))
        length++;
    return str_take(text, length);
}

static void read_go_mod(struct source_places *places, struct str folder)
{
    AUTO_FREE char *path = path_join(folder, STR("go.mod"));
    AUTO_SOURCE_FILE struct source_file file = {0};
    if (source_read(&file, path) != 0)
        return;
    vec_push(&places->vendors, path_join(folder, STR("vendor")));
    vec_for_each (each, &file.lines) {
        struct str line = str_trim(*each);
        str_consume(&line, STR("\xef\xbb\xbf"));
        const struct str verb = first_word(line);
        if (str_is(verb, "module") || str_is(verb, "replace"))
            line = str_drop(line, verb.len);
        const char *arrow = str_find(line, STR("=>"));
        const struct str target = arrow ? first_word(str_between(arrow + 2, str_end(line))) : verb;
        char *home = str_is(verb, "module")              ? str_dup(folder)
                     : !arrow                            ? NULL
                     : str_starts_with(target, STR(".")) ? path_join(folder, target)
                     : str_starts_with(target, STR("/")) ? str_dup(target)
                                                         : NULL;
        if (home)
            vec_push(&places->modules, (struct go_module){str_dup(first_word(line)), home});
    }
}

void source_places_init(struct source_places *places, struct str folders)
{
    AUTO_SOURCE_FILE struct source_file settings = {0};
    read_go_settings(&settings);
    *places = (struct source_places){.goroot = find_goroot(go_setting(&settings, "GOROOT")),
                                     .module_cache = find_module_cache(&settings),
                                     .cargo_home = configured_folder("CARGO_HOME", STR(".cargo"))};
    for (struct str folder; str_next_field(&folders, ':', &folder);)
        for (struct str above = folder; above.ptr; above = folder_above(above))
            read_go_mod(places, above);
}

void source_places_deinit(struct source_places *places)
{
    vec_for_each (module, &places->modules) {
        free(module->path);
        free(module->folder);
    }
    vec_deinit(&places->modules);
    string_list_deinit(&places->vendors);
    free(places->goroot);
    free(places->module_cache);
    free(places->cargo_home);
}

/* Moves `*path` past the first `marker`, if it has one. */
static bool skip_past(struct str *path, struct str marker)
{
    const char *found = str_find(*path, marker);
    if (found)
        *path = str_between(found + marker.len, str_end(*path));
    return found;
}

static void add_path(string_list *paths, const char *folder, struct str name)
{
    if (folder)
        vec_push(paths, path_join(str_of(folder), name));
}

/* The cache spells "Azure" as "!azure", to suit file systems that ignore case. */
static void add_cached(const struct source_places *places, struct str module, struct str file,
                       string_list *paths)
{
    AUTO_OUT struct out name = {0};
    for (const char *c = module.ptr; c < str_end(module); c++) {
        out_puts(&name, isupper((unsigned char)*c) ? "!" : "");
        out_char(&name, (char)tolower((unsigned char)*c));
    }
    out_char(&name, '/');
    out_str(&name, file);
    add_path(paths, places->module_cache, out_contents(&name));
}

/* `name` is an import path and a file's name, with no version. */
static void add_in_modules(const struct source_places *places, struct str name, string_list *paths)
{
    vec_for_each (module, &places->modules) {
        struct str rest = name;
        if (str_consume(&rest, str_of(module->path)) && str_consume(&rest, STR("/")))
            add_path(paths, module->folder, rest);
    }
    vec_for_each (vendor, &places->vendors)
        add_path(paths, *vendor, name);
}

/* "module@version/file", as -trimpath records it, or the same in some machine's cache. */
static bool add_versioned(const struct source_places *places, struct str path, string_list *paths)
{
    struct str module, version, file;
    if ((path.ptr[0] == '/' && !skip_past(&path, STR("/pkg/mod/"))) ||
        !str_cut(path, '@', &module, &version) || !str_cut(version, '/', &version, &file))
        return false;
    add_cached(places, str_between(module.ptr, str_end(version)), file, paths);
    AUTO_OUT struct out name = {0};
    for (const char *c = module.ptr; c < str_end(module); c++)
        out_char(&name, *c == '!' ? (char)toupper((unsigned char)*++c) : *c);
    out_char(&name, '/');
    out_str(&name, file);
    add_in_modules(places, out_contents(&name), paths);
    return true;
}

/* "go", "go1.22.1", "go-1.22", "golang", "$GOROOT" and the like. */
static bool is_named_for_go(struct str folder)
{
    if (str_is(folder, "GOROOT") || str_is(folder, "$GOROOT"))
        return true;
    return (str_consume(&folder, STR("golang")) || str_consume(&folder, STR("go"))) &&
           (!folder.len || str_is(folder, ".org") || str_is(folder, "_sdk") ||
            isdigit((unsigned char)folder.ptr[folder.len > 1 && strchr("-@", folder.ptr[0])]));
}

/* Moves `*path` past what may be another machine's GOROOT and its "src/". */
static bool skip_goroot(struct str *path)
{
    enum { MAX_FOLDERS_BETWEEN = 2 }; /* as in go/1.22.1/x64/src and go/1.22.1/libexec/src */
    int reach = 0;
    for (struct str rest = *path, folder; str_next_field(&rest, '/', &folder) && rest.len;) {
        if (reach > 0 && str_is(folder, "src")) {
            *path = rest;
            return true;
        }
        reach = is_named_for_go(folder) ? MAX_FOLDERS_BETWEEN + 1 : reach - 1;
    }
    return false;
}

/* By its first folder. This must be known even where no Go is installed. */
static bool is_standard_package(struct str path)
{
    static const char folders[] =
        " archive arena bufio bytes cmd cmp compress container context crypto database debug embed"
        " encoding errors expvar flag fmt go hash html image index internal io iter log maps math"
        " mime net os path plugin reflect regexp runtime simd slices sort strconv strings structs"
        " sync syscall testing text time unicode unique unsafe vendor weak ";
    struct str first, others;
    const bool has_folder = str_cut(path, '/', &first, &others);
    AUTO_FREE char *word = mem_printf(" %.*s ", STR_ARG(first));
    return has_folder && strstr(folders, word);
}

static bool add_go(const struct source_places *places, struct str path, string_list *paths)
{
    const bool versioned = add_versioned(places, path, paths), relative = path.ptr[0] != '/';
    struct str rest = path;
    if (!versioned && (skip_past(&rest, STR("/vendor/")) || relative))
        add_in_modules(places, rest, paths);
    rest = path;
    if (!(relative && is_standard_package(rest)) &&
        !(skip_goroot(&rest) && is_standard_package(rest)))
        return versioned;
    AUTO_FREE char *name = path_join(STR("src"), rest);
    add_path(paths, places->goroot, str_of(name));
    return true;
}

/* A registry's folder has a hash in its name, which differs from one Cargo release to the next. */
static void add_crate(struct str cargo_home, struct str path, string_list *paths)
{
    AUTO_FREE char *registries = path_join(cargo_home, STR("registry/src"));
    add_path(paths, registries, path);
    struct str recorded, file;
    str_cut(path, '/', &recorded, &file);
    char *only = NULL;
    size_t count = 0;
    DIR *folder = opendir(registries);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        AUTO_FREE char *registry = path_join(str_of(registries), str_of(entry->d_name));
        if (entry->d_name[0] != '.' && folder_holds(str_of(registry), file) && !count++)
            only = path_join(str_of(registry), file);
    }
    if (folder)
        closedir(folder);
    if (count == 1)
        string_list_add(paths, only);
    free(only);
}

bool source_places_list(const struct source_places *places, struct str recorded, string_list *paths)
{
    struct str rest = recorded;
    if (skip_past(&rest, STR("/registry/src/")) && str_ends_with(rest, STR(".rs"))) {
        if (places->cargo_home)
            add_crate(str_of(places->cargo_home), rest, paths);
        return true;
    }
    rest = recorded;
    if (skip_past(&rest, STR("cargo/git/checkouts/"))) {
        if (places->cargo_home)
            vec_push(paths, mem_printf("%s/git/checkouts/%.*s", places->cargo_home, (int)rest.len,
                                       rest.ptr));
        return true;
    }
    if (str_starts_with(recorded, STR("/rustc/")) ||
        str_starts_with(recorded, STR("/usr/include/")) ||
        str_starts_with(recorded, STR("/usr/lib/gcc/")) ||
        str_find(recorded, STR("/node_modules/")) || str_find(recorded, STR("/site-packages/")))
        return true;
    if (str_ends_with(recorded, STR(".go")) || str_ends_with(recorded, STR(".s")))
        return add_go(places, recorded, paths);
    return add_versioned(places, recorded, paths);
}
