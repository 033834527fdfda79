#include "symbols/symbolize.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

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
    for (struct str rest = str_of(text), word; str_next_field(&rest, ':', &word);)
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

bool symbols_locate(struct profile *profile, const struct symbol_options *options,
                    struct error *err)
{
    (void)err;
    struct mapping *main = &profile->mappings.items[0];
    if (options->binary)
        main->file = pool_intern(&profile->strings, str_of(options->binary));
    if (!main->build_id)
        main->build_id = pool_intern(&profile->strings, str_of(options->build_id));
    return true;
}

bool symbols_resolve(struct profile *profile, const struct symbol_options *options,
                     struct error *err)
{
    (void)profile, (void)options, (void)err;
    return true;
}
