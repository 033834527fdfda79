/* For own.c: what the names of functions, files and binaries say about whose code they are. */
#pragma once

#include "util/str.h"

enum language { LANGUAGE_UNKNOWN, LANGUAGE_NATIVE, LANGUAGE_GO, LANGUAGE_JVM, LANGUAGE_SCRIPT };

/* LANGUAGE_UNKNOWN if it does not look like the name of a file at all. */
enum language file_language(struct str file);
/* Whether it lies where a compiler, a runtime or a package manager keeps its code. */
bool file_is_foreign(struct str file);
/* Whether it is the kernel, a library of the system, or an interpreter. */
bool binary_is_foreign(struct str path);

/* The file in a name such as "run (app/jobs.py:12)" or "JS:*run /srv/app.js:3:9"; or else empty. */
struct str file_within_name(struct str name);
/* Whether only a method on the JVM would be called so. */
bool name_is_jvm(struct str name);
/* Whether the name is one of a standard library or a runtime. */
bool name_is_standard(struct str name, struct str file, enum language language);
/* Whether it is one of a widely used library, which is all there is to go by without a path. */
bool name_is_well_known(struct str name, enum language language);
