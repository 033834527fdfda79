#include "symbols/demangle.h"
#include "util/task.h"

bool demangle_symbol(const char *symbol, enum demangling style, struct out *out)
{
    (void)symbol, (void)style, (void)out;
    warning("names stay mangled: this cprof was built without the libiberty-dev package");
    return false;
}
