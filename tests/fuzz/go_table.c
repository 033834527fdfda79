/* The input is both a Go binary's table, at address 0x1000, and the data that holds its module. */
#include "symbols/go_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct str bytes = {(const char *)data, size};
    struct section sections[] = {{".gopclntab", 0x1000, size, bytes},
                                 {".go.module", 0x1000, size, bytes}};
    const struct elf_file file = {.sections = {sections, COUNT_OF(sections)}};
    struct go_table go;
    go_table_init(&go, &file);
    AUTO_VEC symbol_vec symbols = {0};
    go_table_read_symbols(&go, &symbols);
    AUTO_VEC VEC(uint64_t) addresses = {0};
    vec_for_each (symbol, &symbols) {
        vec_push(&addresses, symbol->start);
        vec_push(&addresses, symbol->end - 1);
    }
    AUTO_FRAME_TABLE struct frame_table table;
    frame_table_init(&table, addresses.items, addresses.len);
    go_table_find_frames(&go, &table);
    return 0;
}
