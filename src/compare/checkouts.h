/*
 * Recognises a source file under another checkout's path. A function that two builds have in files
 * of the same base name shows how one build's folders map to the other's.
 */
#pragma once

#include "util/pool.h"

/* The strings are in the matcher's pool. */
struct placed_function {
    string_id name, path;
};

/* All zeros, with `strings` set, knows no files. */
struct checkouts {
    struct pool *strings;
    struct key_set paths;
    struct key_set functions; /* a name and the base name of its file */
    index_vec homes;          /* for each of those its path, or NO_INDEX if it has several */
};

/* Gives one run's files the paths that earlier runs had for them. Distinct paths stay distinct. */
void checkouts_unify(struct checkouts *checkouts, struct placed_function *functions, size_t count);
void checkouts_deinit(struct checkouts *checkouts);
