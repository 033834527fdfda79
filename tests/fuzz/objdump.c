/* The input is what objdump printed. */
#include "symbols/objdump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_VEC instruction_vec code = {0};
    CLEANUP(pool_deinit) struct pool strings;
    pool_init(&strings);
    objdump_parse((struct str){(const char *)data, size}, &code, &strings);
    for (size_t i = 1; i < code.len; i++)
        if (code.items[i].address <= code.items[i - 1].address)
            abort();
    return 0;
}
