/*
 * What can be told from the names of functions and files. A result is a part of the argument, or
 * else lives in the memory buffer `scratch` until its next use.
 */
#pragma once

#include "util/out.h"

/* What drop_frames and -prune_from match: the name without its list of parameters. */
struct str name_without_parameters(struct str name);

/* What a graph's box shows: "http.(*conn).serve", "List.add" or "Widget::draw". */
struct str name_for_graph(struct str name, struct out *scratch);

/* For -short_names: without Go import paths, and with "[...]" for an instantiation's shapes. */
struct str name_shortened(struct str name, struct out *scratch);

/* The Go or Java package, Rust crate or C++ namespace; or else the file's folder, or the file. */
struct str name_package(struct str name, struct str file);

/*
 * A source file's path without the first matching prefix in `trim_path`. With no `trim_path`, it
 * loses all up to a folder that is named like one in `source_path`. Both are lists split by ':'.
 */
struct str path_trimmed(struct str path, struct str trim_path, struct str source_path);
