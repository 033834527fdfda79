#include "symbols/demangle.h"
#include "symbols/search.h"

bool demangle_symbol(const char *symbol, enum demangling style, struct out *out)
{
    (void)symbol, (void)style, (void)out;
    notice_once("names stay mangled: this cprof was built without the libiberty-dev package");
    return false;
}
