/*
 * The input is an ELF file: a program, and also the DWARF package beside it. Its symbols, debug
 * information and call frames are asked about addresses all over its code.
 */
#include "symbols/binary.h"
#include "scratch.h"
#include "symbols/call_frames.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MOST_ADDRESSES = 64, ADDRESSES_PER_SECTION = 16 };

static void find_rules(const struct profile *profile, const struct frame_table *table)
{
    const struct symbol_options options = {.mode = {.enabled = true, .local = true}};
    const struct unwind_source source = call_frames_source(&options);
    struct error err;
    struct unwind_table *rules =
        source.open(source.context, profile, profile->mappings.items, &err);
    if (!rules)
        return;
    vec_for_each (address, &table->addresses) {
        AUTO_FREE struct unwind_rule *rule = source.find(rules, *address);
        CHECK(!rule || (rule->cfa.base <= UNWIND_CFA && rule->count <= UNWIND_REGISTERS),
              "a rule names a register that there is not");
    }
    source.close(rules);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct str bytes = {size ? (const char *)data : "", size};
    AUTO_SCRATCH char *folder = scratch_create();
    AUTO_FREE char *path = scratch_write(folder, "program", bytes);
    free(scratch_write(folder, "program.dwp", bytes));
    AUTO_PROFILE struct profile profile;
    profile_init(&profile);
    vec_push(&profile.mappings,
             (struct mapping){.file = pool_intern(&profile.strings, str_of(path))});

    struct error err;
    AUTO_BINARY struct binary binary;
    if (!binary_init(&binary, &profile, profile.mappings.items, NEED_NAMES, &err))
        return 0;
    AUTO_VEC VEC(uint64_t) addresses = {0};
    vec_for_each (section, &binary.file->sections)
        for (uint64_t i = 0; section->executable && i < ADDRESSES_PER_SECTION; i++)
            vec_push(&addresses, section->address + section->size * i / ADDRESSES_PER_SECTION);
    AUTO_FRAME_TABLE struct frame_table table;
    frame_table_init(&table, addresses.items, MIN(addresses.len, MOST_ADDRESSES));
    err.message[0] = '\0';
    CHECK(binary_find_frames(&binary, &table, false, &err) || err.message[0], "no cause was given");
    find_rules(&profile, &table);
    return 0;
}
