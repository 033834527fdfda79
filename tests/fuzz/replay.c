/* Stands in for libFuzzer's main(), so that `make check` can run a target on the files named. */
#include "../unit/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        CHECK(file && fseek(file, 0, SEEK_END) == 0, "cannot read %s", argv[i]);
        const size_t size = (size_t)ftell(file);
        rewind(file);
        /* Exactly the size, so that a sanitizer sees a read past the end. */
        AUTO_FREE uint8_t *data = mem_alloc(size, 1);
        CHECK(fread(data, 1, size, file) == size && fclose(file) == 0, "cannot read %s", argv[i]);
        LLVMFuzzerTestOneInput(data, size);
    }
    return 0;
}
