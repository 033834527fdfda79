/* The input is one function's name. */
#include "symbols/demangle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *name = str_dup((struct str){(const char *)data, size});
    AUTO_OUT struct out scratch = {0};
    for (enum demangling style = DEMANGLE_SIMPLE; style < DEMANGLE_NONE; style++)
        if (size && !demangle((struct str){name, size}, style, &scratch).len)
            abort(); /* no function may lose its name */
    return 0;
}
