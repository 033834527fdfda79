#include "symbols/symbolize.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/call_sites.h"
#include "symbols/replaced.h"
#include "symbols/resolve.h"
#include "symbols/search.h"
#include "util/task.h"

static bool apply_mode_word(struct symbol_mode *mode, struct str word)
{
    static const char *const styles[] = {[DEMANGLE_SIMPLE] = "default",
                                         [DEMANGLE_TEMPLATES] = "templates",
                                         [DEMANGLE_FULL] = "full",
                                         [DEMANGLE_NONE] = "none"};
    if (str_is(word, "none") || str_is(word, "no")) {
        mode->enabled = false;
    } else if (str_is(word, "local") || str_is(word, "fastlocal") || str_is(word, "remote")) {
        mode->remote = word.ptr[0] == 'r';
        mode->local = !mode->remote;
        mode->fast = word.ptr[0] == 'f';
    } else if (str_is(word, "force")) {
        mode->force = true;
    } else if (word.len) {
        str_consume(&word, STR("demangle="));
        for (mode->demangling = 0; mode->demangling < COUNT_OF(styles); mode->demangling++)
            if (str_is(word, styles[mode->demangling]))
                return true;
        return false;
    }
    return true;
}

bool symbol_mode_parse(const char *text, struct symbol_mode *mode, struct error *err)
{
    *mode = (struct symbol_mode){.enabled = true, .local = true, .remote = true};
    AUTO_FREE char *lower = str_dup(str_of(text));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    for (struct str rest = str_of(lower), word; str_next_field(&rest, ':', &word);)
        if (!apply_mode_word(mode, word))
            return fail(err,
                        "symbolize: '%.*s' is not one of none, local, fastlocal, remote, force "
                        "and demangle=none|templates|full",
                        STR_ARG(word));
    return true;
}

bool is_binary_file(const char *path)
{
    static const char *const signatures[] = {
        "\177ELF",          "\xfe\xed\xfa\xce", "\xce\xfa\xed\xfe", "\xfe\xed\xfa\xcf",
        "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90",           "MZx\0",
    };
    struct stat status;
    /* A pipe must not even be opened: its bytes can be read only once. */
    const int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    char head[4];
    const bool whole = pread(fd, head, sizeof head, 0) == sizeof head;
    close(fd);
    for (size_t i = 0; whole && i < COUNT_OF(signatures); i++)
        if (memcmp(head, signatures[i], sizeof head) == 0)
            return true;
    return false;
}

static void use_file(struct profile *profile, struct mapping *mapping, const char *path)
{
    mapping->file = pool_intern(&profile->strings, str_of(path));
    mapping->inode = 0;
}

static const char *build_id_of(const struct profile *profile, const struct mapping *mapping)
{
    return profile_string(profile, mapping->build_id).ptr;
}

static bool was_replaced(const struct profile *profile, const struct mapping *mapping,
                         const char *path, const struct symbol_options *options)
{
    return options->mode.enabled && !options->mode.force &&
           binary_was_replaced(profile, mapping, path, options->written);
}

/* Returns whether the main program was among those found. */
static bool use_binary_path(struct profile *profile, const struct symbol_options *options)
{
    CLEANUP(string_list_deinit) string_list folders = {0};
    search_folders(&folders);
    bool found_main = false;
    for (size_t i = 0; folders.len && i < profile->mappings.len; i++) {
        struct mapping *mapping = &profile->mappings.items[i];
        AUTO_ELF_FILE struct elf_file *file = search_binary(
            &folders, profile_string(profile, mapping->file), build_id_of(profile, mapping));
        if (file && !was_replaced(profile, mapping, file->path, options)) {
            use_file(profile, mapping, file->path);
            found_main |= i == 0;
        }
    }
    return found_main;
}

static void mark_replaced(struct profile *profile, const struct symbol_options *options)
{
    vec_for_each (mapping, &profile->mappings) {
        const char *path = profile_string(profile, mapping->file).ptr;
        if (was_replaced(profile, mapping, path, options)) {
            AUTO_FREE char *marked = mem_printf("%s" REPLACED_MARK, path);
            use_file(profile, mapping, marked);
        }
    }
}

static bool main_lacks_names(const struct profile *profile)
{
    vec_for_each (location, &profile->locations)
        if (location->mapping == 0 && location_lacks_name(profile, location))
            return true;
    return false;
}

enum fit { FIT_UNREADABLE, FIT_OTHER_BUILD, FIT_PLAUSIBLE };

/* How the file at `path` suits the main program, going by its calls. */
static enum fit fit_of(struct profile *profile, const char *path, struct error *err)
{
    struct mapping trial = profile->mappings.items[0];
    use_file(profile, &trial, path);
    AUTO_BINARY struct binary binary;
    if (!binary_init(&binary, profile, &trial, NEED_NAMES, err))
        return FIT_UNREADABLE;
    return call_sites_check(&binary, profile, 0, err) ? FIT_PLAUSIBLE : FIT_OTHER_BUILD;
}

/* Only without a build ID: with one, naming another build is a plain mistake. */
static bool recorded_binary_fits(struct profile *profile)
{
    const struct mapping *main = profile->mappings.items;
    AUTO_FREE char *path = str_dup(profile_string(profile, main->file));
    struct error ignored;
    return !main->build_id && fit_of(profile, path, &ignored) == FIT_PLAUSIBLE;
}

/* The binary on the command line is the main program, unless its build ID is a library's. */
static bool use_named_binary(struct profile *profile, const char *path, bool force,
                             struct error *err)
{
    struct mapping *main = profile->mappings.items;
    /* A file that cannot be read is reported when it is needed. */
    AUTO_ELF_FILE struct elf_file *file = elf_file_create(path, err);
    bool claimed = false;
    vec_for_each (mapping, &profile->mappings) {
        if (file && build_id_matches(file, build_id_of(profile, mapping))) {
            use_file(profile, mapping, path);
            claimed = true;
        }
    }
    if (claimed)
        return true;
    if (file && !build_id_check(file, build_id_of(profile, main), err))
        return false;
    if (!force && !main->build_id && main_lacks_names(profile) &&
        fit_of(profile, path, err) == FIT_OTHER_BUILD)
        return false;
    const struct mapping recorded = *main;
    vec_for_each (mapping, &profile->mappings)
        if (mapping == main || (recorded.file && same_binary(mapping, &recorded)))
            use_file(profile, mapping, path);
    return true;
}

bool symbols_locate(struct profile *profile, const struct symbol_options *options,
                    struct error *err)
{
    const struct symbol_mode mode = options->mode;
    struct mapping *main = profile->mappings.items;
    if (!main->build_id)
        main->build_id = pool_intern(&profile->strings, str_of(options->build_id));
    const bool is_stale = options->binary && was_replaced(profile, main, options->binary, options);
    const bool found_main = use_binary_path(profile, options);
    mark_replaced(profile, options);
    if (options->binary && !mode.enabled)
        use_file(profile, main, options->binary);
    if (is_stale)
        error_set(err,
                  "%s " REPLACED_REASON "; name a copy of the old build, or add "
                  "-symbolize=force if the build is the same",
                  options->binary);
    else if (!options->binary || !mode.enabled ||
             use_named_binary(profile, options->binary, mode.force, err))
        return true;
    /* The base of a diff is often of an older build, which has its names or its own binary. */
    if (!found_main && mode.local && (mode.force || main_lacks_names(profile)) &&
        !recorded_binary_fits(profile))
        return false;
    error_prefix(err, "not using the binary");
    warning("%s", err->message);
    return true;
}

bool symbols_resolve(struct profile *profiles, size_t count, const struct symbol_options *options)
{
    const struct symbol_mode *mode = &options->mode;
    if (!mode->enabled)
        return false;
    const bool warned = resolve_addresses(profiles, count, mode, options->quiet);
    for (size_t i = 0; i < count; i++)
        demangle_functions(&profiles[i], mode->demangling, mode->force);
    return warned;
}

bool symbols_need_binaries(struct profile *profile, const struct symbol_options *options)
{
    return options->mode.enabled && resolve_needs_binaries(profile, &options->mode);
}
