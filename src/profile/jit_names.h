/* The names that programs give their generated code, in /tmp/perf-PID.map. */
#pragma once

#include "util/out.h"

struct jit_name {
    struct str function, file;
    int32_t line; /* on which the function starts, or 0 */
};

/* Whether this is the path of such a map. */
bool is_jit_map(struct str path);
/* Whether it is one of the files that `perf inject --jit` makes, whose symbols are such names too.
 */
bool is_jit_binary(struct str path);

/*
 * Takes apart the names of Node.js, Python and Java, so that a function is one row however often it
 * was compiled. Any other name stays whole. The result may live in the memory buffer `scratch`.
 */
struct jit_name jit_name_parse(struct str text, struct out *scratch);

/*
 * Reports group by name, which would make one row of all anonymous JavaScript functions, so each is
 * named after its place: "(anonymous app.js:12:5)". A line or a column of 0 is unknown.
 */
struct str js_anonymous_name(struct str file, int64_t line, int64_t column, struct out *scratch);
/* For that: a script's own name or, since most packages have an index.js, its path in one. */
struct str js_short_path(struct str path);
