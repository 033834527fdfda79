/* Where Go and Cargo keep, on this machine, the file that a profile names. No program is run. */
#pragma once

#include "util/str.h"
#include "util/vec.h"

struct go_module {
    char *path, *folder;
};

struct source_places {
    VEC(struct go_module) modules; /* those around the folders, and their local replacements */
    string_list vendors;
    char *goroot, *module_cache, *cargo_home; /* each may be NULL */
};

/* Reads the environment, and each go.mod in or above `folders`, an absolute list split by ':'. */
void source_places_init(struct source_places *places, struct str folders);
/* Accepts all zeros. */
void source_places_deinit(struct source_places *places);

/*
 * Adds the paths where the file would be, the likeliest first. `recorded` is clean and not empty.
 * Returns whether it is a library's, so that no file of the project is it, whatever its name.
 */
bool source_places_list(const struct source_places *places, struct str recorded,
                        string_list *paths);
