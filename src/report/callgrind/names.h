/*
 * The names in Callgrind's format, which spells a name once and refers to it by number after that.
 * A vertex is a node or a branch, of which there may be many millions: see tree.c.
 */
#pragma once

#include "query/nodes.h"

/* The numbers of one kind of name. All zeros has none. */
struct numbering {
    index_vec numbers; /* by string; 0 until it has one */
    uint32_t count;
};

/* Writes `field`, the string's number and, the first time, its text. */
void write_name(struct out *out, struct str field, struct numbering *numbering,
                const struct pool *strings, string_id name);

/* Readers take a name and a file for one function, so namesakes get "[1/2]" and "[2/2]". */
struct function_names {
    struct nodes *nodes;
    const uint32_t *vertex_nodes;
    uint32_t *tags;               /* by vertex */
    struct node_name *node_names; /* by node */
    VEC(struct namesakes) namesakes;
    uint32_t *leaders; /* by routine: its first vertex in the family at hand, or NO_INDEX */
    struct numbering numbering;
};

/* Only the vertices in `shown` are told apart. The others keep their plain names. */
void function_names_init(struct function_names *names, struct nodes *nodes,
                         const index_vec *vertex_nodes, const index_vec *shown);
void function_names_deinit(struct function_names *names);

/* Within these vertices, which have one parent, the addresses of a function share one name. */
void function_names_join(struct function_names *names, struct span family);
/* Call this after all joins. Namesakes are counted in the order of `shown`. */
void function_names_count(struct function_names *names, const index_vec *shown);

/* Whether two vertices that are shown have one name, file and object. */
bool function_names_are_one(const struct function_names *names, uint32_t a, uint32_t b);
void write_function_name(struct out *out, struct str field, struct function_names *names,
                         uint32_t vertex);
