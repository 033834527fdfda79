#include "util/os/dynlib.h"

#include <dlfcn.h>
#include <pthread.h>

#include "util/os/memory.h"
#include "util/str.h"

#if defined STATIC_BUILD

static void *open_library(const struct dynlib *library, struct error *err)
{
    error_set(err, "this needs %s, and a static cprof cannot load libraries", library->soname);
    return NULL;
}

#elif defined __APPLE__

/*
 * There libz.so.1 is libz.1.dylib. Given only that name, dlopen() would not look in Homebrew's
 * folders, and would look in the current one.
 */
static void *open_library(const struct dynlib *library, struct error *err)
{
    const char *const suffix = strstr(library->soname, ".so.");
    AUTO_FREE char *name = mem_printf("%.*s.%s.dylib", (int)(suffix - library->soname),
                                      library->soname, suffix + strlen(".so."));
    for (struct str rest = STR(LIBRARY_FOLDERS), folder; str_next_field(&rest, ':', &folder);) {
        AUTO_FREE char *path = mem_printf("%.*s/%s", STR_ARG(folder), name);
        void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
        if (handle)
            return handle;
    }
    error_set(err, "this needs %s, which could not be loaded from %s", name, LIBRARY_FOLDERS);
    return NULL;
}

#else

static void *open_library(const struct dynlib *library, struct error *err)
{
    void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        error_set(err, "this needs the %s package: %s", library->package, dlerror());
    return handle;
}

#endif

static bool resolve(const struct dynlib *library, struct error *err)
{
    void *handle = open_library(library, err);
    if (!handle) {
        mem_check_room(); /* dlopen() does not tell a lack of memory from a lack of the library */
        return false;
    }
    for (size_t i = 0; library->names[i]; i++) {
        const void *function = dlsym(handle, library->names[i]);
        if (!function)
            return fail(err, "this needs a newer %s: %s", library->soname, dlerror());
        memcpy((char *)library->functions + i * sizeof function, &function, sizeof function);
    }
    return true;
}

bool dynlib_load(struct dynlib *library, struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const bool loaded = library->loaded = library->loaded || resolve(library, err);
    pthread_mutex_unlock(&lock);
    return loaded;
}
