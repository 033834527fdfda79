/* A project's files, to be found by the end of a path from another machine. */
#pragma once

#include "util/arena.h"
#include "util/vec.h"

enum { MAX_TREE_ENTRIES = 250000 };

struct source_tree {
    VEC(struct str) paths; /* absolute, and sorted by their last byte first */
    struct arena arena;
    bool too_large; /* and so it has no paths: a part of them could not show that one is unique */
};

/* The checkout or else the module that holds `folder`, or else `folder`: a part of the argument. */
struct str project_root(struct str folder);

/* Lists the files under `roots`, absolute paths split by ':', that are not hidden or installed. */
void source_tree_init(struct source_tree *tree, struct str roots);
/* Accepts all zeros. */
void source_tree_deinit(struct source_tree *tree);

struct suffix_match {
    size_t elements;  /* how many, from the end, the file has in common with the path; or 0 */
    struct str file;  /* NUL-terminated */
    struct str rival; /* another with as many, or empty */
};

/* `path` starts with a slash. */
struct suffix_match source_tree_match(const struct source_tree *tree, struct str path);
