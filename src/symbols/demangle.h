/* Readable names for C++ and Rust functions. */
#pragma once

#include "profile/profile.h"
#include "util/out.h"

/* Ends the name of the stub through which a function in a library is called. */
#define PLT_SUFFIX "@plt"

enum demangling {
    DEMANGLE_SIMPLE,    /* without parameters, template arguments or return type */
    DEMANGLE_TEMPLATES, /* with template arguments */
    DEMANGLE_FULL,
    DEMANGLE_NONE,
};

/*
 * The name to show for a linker's name, which must be NUL-terminated. It is `name` itself, or else
 * lives in the memory buffer `scratch`. A C++ name that is already demangled is only simplified.
 */
struct str demangle(struct str name, enum demangling style, struct out *scratch);

/*
 * Demangles the functions whose name is still their system name. `force`, or any style but the
 * simple one, also replaces the names that a profiler chose.
 */
void demangle_functions(struct profile *profile, enum demangling style, bool force);

/* libiberty's part: writes the name to an empty buffer, which is undefined on failure. */
bool demangle_symbol(const char *symbol, enum demangling style, struct out *out);
