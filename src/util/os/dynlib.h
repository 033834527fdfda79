/*
 * Shared libraries that load on first use, so that a run which does not need one does not pay
 * for it at start-up. A file lists the functions that it calls:
 *
 *     #define ZSTD_FUNCTIONS(F) F(ZSTD_createDCtx) F(ZSTD_freeDCtx)
 *     DYNLIB(zstd, "libzstd.so.1", "libzstd1", ZSTD_FUNCTIONS);
 *
 * After `zstd_load(err)` has succeeded, it calls `zstd.ZSTD_createDCtx()`, with the header's types.
 * The list may name variables too, and gives pointers to them.
 *
 * The library is named as on Linux. A static build links it instead, and loading does nothing.
 */
#pragma once

#include "config.h"
#include "util/error.h"

struct dynlib {
    const char *soname, *package;
    const char *const *names; /* ends with NULL */
    void *functions;          /* a struct of one pointer for each name */
    bool loaded;
};

/* Safe on any thread, and cheap after the first success. The error names the package. */
MUST_CHECK bool dynlib_load(struct dynlib *library, struct error *err);

#define DYNLIB_POINTER(function) __typeof__(function) *function;
#define DYNLIB_NAME(function) #function,
#define DYNLIB_NEVER_LINKED(name, soname, package, FUNCTIONS)                                      \
    static struct {                                                                                \
        FUNCTIONS(DYNLIB_POINTER)                                                                  \
    } name;                                                                                        \
    static bool name##_load(struct error *err)                                                     \
    {                                                                                              \
        static const char *const names[] = {FUNCTIONS(DYNLIB_NAME) NULL};                          \
        static struct dynlib library = {soname, package, names, &name, false};                     \
        return dynlib_load(&library, err);                                                         \
    }                                                                                              \
    struct dynlib

#ifdef STATIC_BUILD
#define DYNLIB_ADDRESS(function) &(function),
#define DYNLIB(name, soname, package, FUNCTIONS)                                                   \
    static bool name##_load(struct error *err)                                                     \
    {                                                                                              \
        (void)err;                                                                                 \
        return true;                                                                               \
    }                                                                                              \
    static const struct {                                                                          \
        FUNCTIONS(DYNLIB_POINTER)                                                                  \
    } name = {FUNCTIONS(DYNLIB_ADDRESS)}
#else
#define DYNLIB DYNLIB_NEVER_LINKED
#endif
