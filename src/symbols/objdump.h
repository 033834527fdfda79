/* Disassembly, by GNU's or LLVM's objdump. */
#pragma once

#include "symbols/elf_file.h"
#include "util/pool.h"

struct instruction {
    uint64_t address;
    string_id text;
};

typedef VEC(struct instruction) instruction_vec;

struct objdump_options {
    const char *tools; /* -tools; $PPROF_TOOLS stands in for NULL */
    bool intel_syntax;
};

/*
 * Appends, in ascending order, the instructions of `functions`, which ascend too. Some that lie
 * between them may come along. Their text goes into `strings`.
 */
MUST_CHECK bool objdump_disassemble(const struct elf_file *file, const symbol_vec *functions,
                                    const struct objdump_options *options,
                                    instruction_vec *instructions, struct pool *strings,
                                    struct error *err);

/* Reads objdump's output, keeping only the instructions whose addresses ascend. */
void objdump_parse(struct str output, instruction_vec *instructions, struct pool *strings);
