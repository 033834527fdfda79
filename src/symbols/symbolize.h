/* Gives names to the addresses in a profile, from the binaries that it was recorded on. */
#pragma once

#include "symbols/demangle.h"

/* What -symbolize asks for. For "none", `enabled` is false. */
struct symbol_mode {
    bool enabled, local, remote, fast, force;
    enum demangling demangling;
};

/* Each string may be NULL. */
struct symbol_options {
    const char *binary;   /* named on the command line */
    const char *build_id; /* -buildid */
    struct symbol_mode mode;
    int64_t written; /* when the profile's file was, in nanoseconds since 1970; or 0 */
    bool quiet; /* do not say what stays unnamed: that has been said, or more names will come */
};

MUST_CHECK bool symbol_mode_parse(const char *text, struct symbol_mode *mode, struct error *err);

/* Whether a regular file starts like an ELF, Mach-O or PE binary. */
bool is_binary_file(const char *path);

/*
 * Points the mappings at the binaries to use. It runs on each input, on any thread, before merging.
 * It fails if the profile needs the binary that the user named, and that is of another build.
 */
MUST_CHECK bool symbols_locate(struct profile *profile, const struct symbol_options *options,
                               struct error *err);
/*
 * Names the addresses that have no name, reading each binary once for all of the profiles, and
 * demangles. It runs on any thread, and may run again. A missing or damaged binary is a warning.
 * Returns whether it warned of addresses that stay unnamed.
 */
bool symbols_resolve(struct profile *profiles, size_t count, const struct symbol_options *options);
/* Whether that would open a binary, so that it pays to resolve many such profiles together. */
bool symbols_need_binaries(struct profile *profile, const struct symbol_options *options);
