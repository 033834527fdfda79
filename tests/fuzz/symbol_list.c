/* The input is both a JIT's map and perf's copy of a kernel's symbols. */
#include "scratch.h"
#include "symbols/lists/lists.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const uint64_t addresses[] = {0, 1, 0x10, 0x40, 0x41, 0x1000, 0x1010, 0x2000, UINT64_MAX};

static void read_as_jit_map(const char *folder, struct str text)
{
    AUTO_FREE char *path = scratch_write(folder, "perf-1.map", text);
    AUTO_FRAME_TABLE struct frame_table table;
    frame_table_init(&table, addresses, COUNT_OF(addresses));
    struct error err;
    CHECK(jit_map_find_frames(path, &table, &err), "%s", err.message);
}

static void read_as_kernel(const char *folder, struct str text)
{
    /* A list that does not say where the code starts would send cprof to the running kernel's. */
    AUTO_OUT struct out list = {0};
    out_puts(&list, "ffffffff81000000 T _text\n");
    out_str(&list, text);
    free(scratch_write(folder, ".debug/.build-id/ab/cd/kallsyms", out_contents(&list)));
    AUTO_PROFILE struct profile profile;
    profile_init(&profile);
    const struct mapping mapping = {.start = 0xffffffff81000000,
                                    .file = pool_intern(&profile.strings, STR("[kernel.kallsyms]")),
                                    .build_id = pool_intern(&profile.strings, STR("abcd"))};
    AUTO_FRAME_TABLE struct frame_table table;
    frame_table_init(&table, addresses, COUNT_OF(addresses));
    struct error err;
    CHECK(kernel_find_frames(&profile, &mapping, &table, &err), "%s", err.message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct str text = {size ? (const char *)data : "", size};
    AUTO_SCRATCH char *folder = scratch_create();
    read_as_jit_map(folder, text);
    read_as_kernel(folder, text);
    return 0;
}
