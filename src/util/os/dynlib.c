#include "util/os/dynlib.h"

#include <dlfcn.h>
#include <pthread.h>

static bool resolve(const struct dynlib *library, struct error *err)
{
    void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return fail(err, "this needs the %s package: %s", library->package, dlerror());
    for (size_t i = 0; library->names[i]; i++) {
        const void *function = dlsym(handle, library->names[i]);
        if (!function)
            return fail(err, "this needs a newer %s package: %s", library->package, dlerror());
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
