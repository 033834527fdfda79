/* The binary behind a profile's mapping, together with its separate debug file. */
#pragma once

#include "profile/profile.h"
#include "symbols/go_table.h"

/* One thread at a time may use a binary. */
struct binary {
    struct elf_file *file;  /* the binary itself or, failing that, its debug file */
    struct elf_file *debug; /* a separate debug file besides that, or NULL */
    symbol_vec symbols;     /* ascending, and without overlaps */
    struct go_table go;
    uint64_t text_mark, stext_mark; /* a kernel's _text and _stext, or 0 */
};

#define AUTO_BINARY CLEANUP(binary_deinit)

/* For its call frames, a binary needs its code but no symbols. */
enum binary_need { NEED_NAMES, NEED_CODE, NEED_CALL_FRAMES };

/* Refuses a file of another build. The error names the file. Call binary_deinit() even then. */
MUST_CHECK bool binary_init(struct binary *binary, const struct profile *profile,
                            const struct mapping *mapping, enum binary_need need,
                            struct error *err);
void binary_deinit(struct binary *binary);

/* What to subtract from an address in the mapping to get the binary's own address. */
uint64_t binary_bias(const struct binary *binary, const struct mapping *mapping);

/* The symbol that holds one of the binary's own addresses, or NULL. */
const struct symbol *binary_symbol_at(const struct binary *binary, uint64_t address);

/*
 * Gives frames to every address that it can; with `names_only`, just the symbol's name. It fails
 * on damaged debug information, but still fills the table from what is left.
 */
MUST_CHECK bool binary_find_frames(const struct binary *binary, struct frame_table *table,
                                   bool names_only, struct error *err);

/* Whether two mappings are of one binary. */
static inline bool same_binary(const struct mapping *a, const struct mapping *b)
{
    return a->file == b->file && a->build_id == b->build_id;
}
