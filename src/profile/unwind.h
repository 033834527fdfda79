/*
 * How to find a function's caller in a copy of the stack. A reader needs this while it reads, and
 * only the binaries know it, so the loader hands the reader a source of rules.
 */
#pragma once

#include "profile/profile.h"

/* Registers have DWARF's numbers. The CFA is what the stack pointer was before the call. */
enum { UNWIND_REGISTERS = 32, UNWIND_CFA = UNWIND_REGISTERS };

/* `base` plus `offset`, or with `is_loaded` the word at that address; then plus `addend`. */
struct unwind_value {
    int32_t offset, addend;
    uint8_t base; /* a register, or UNWIND_CFA */
    bool is_loaded;
    uint8_t target; /* in a rule's `saved`, the register that had this value in the caller */
};

struct unwind_rule {
    struct unwind_value cfa, return_address;
    bool is_outermost; /* there is no caller */
    bool is_signal;    /* the "caller" was interrupted, so its address follows no call */
    uint8_t count;
    struct unwind_value saved[]; /* the other registers keep their values */
};

/* The rules of one mapping. One thread at a time may use a table. */
struct unwind_table;

struct unwind_source {
    /* NULL on failure. */
    struct unwind_table *(*open)(const void *context, const struct profile *profile,
                                 const struct mapping *mapping, struct error *err);
    /* The rule at an address in the mapping, which the caller frees. NULL if there is none. */
    struct unwind_rule *(*find)(struct unwind_table *table, uint64_t address);
    void (*close)(struct unwind_table *table);
    const void *context;
};
