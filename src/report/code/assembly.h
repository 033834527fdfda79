/* The machine code of the functions that match a report's pattern, with each instruction's cost. */
#pragma once

#include "query/listing.h"
#include "report/report.h"
#include "symbols/frames.h"

struct costed_instruction {
    uint64_t address; /* as its binary counts */
    string_id text;
    struct span frames; /* the innermost first, with the names that reports show */
    struct cost cost;
};

/* One symbol of a binary. */
struct code_routine {
    string_id name;
    struct span instructions;
    struct cost cost; /* a recursive sample counts once */
};

struct assembly {
    VEC(struct code_routine) routines; /* by name */
    VEC(struct costed_instruction) instructions;
    VEC(struct frame) frames;
    struct pool strings;
    string_list problems; /* why the code of some matches is missing */
};

#define AUTO_ASSEMBLY CLEANUP(assembly_deinit)

/* When to take in the functions that a match is inlined into. */
enum inlined_copies { COPIES_IF_ONLY_INLINED, COPIES_ALWAYS };

/* Fails only on a bad pattern. Call assembly_deinit() even then. */
MUST_CHECK bool assembly_init(struct assembly *assembly, const struct report *report,
                              enum inlined_copies copies, struct error *err);
void assembly_deinit(struct assembly *assembly);

/* Appends the instructions that belong to one line of a routine, inlined ones included. */
void assembly_of_line(const struct assembly *assembly, const struct routine *routine, int64_t line,
                      index_vec *instructions);

static inline struct str assembly_string(const struct assembly *assembly, string_id id)
{
    return pool_get(&assembly->strings, id);
}
