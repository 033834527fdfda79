/* Where binaries and their debug files are kept. Each function returns NULL if it finds none. */
#pragma once

#include "symbols/elf_file.h"

/* The folders of $PPROF_BINARY_PATH, or else ~/pprof/binaries, that exist. */
void search_folders(string_list *folders);

/* A copy, in `folders`, of the binary that a profile calls `path`. Either string may be empty. */
struct elf_file *search_binary(const string_list *folders, struct str path, const char *build_id);

/* The separate debug file of this build or of `binary`, which may be NULL. */
struct elf_file *search_debug_file(const struct elf_file *binary, const char *build_id);

/* Where perf's cache, ~/.debug, has a file of this build; or NULL. The caller frees the path. */
char *perf_cache_path(const char *build_id, const char *suffix);
/* The copy of a binary, or of the vDSO, that perf took when it recorded. */
struct elf_file *search_perf_cache(const char *build_id);

#define VDSO_NAME "[vdso]"
/* The running kernel's vDSO, if it is of this build. */
struct elf_file *search_own_vdso(const char *build_id);

enum debuginfod_part { DEBUGINFOD_CODE, DEBUGINFOD_DEBUG };
/* Asks the servers in $DEBUGINFOD_URLS, if the user has set it. */
struct elf_file *search_debuginfod(const char *build_id, enum debuginfod_part part);

/* Fails, naming both IDs, if the file and the profile each have a build ID and they differ. */
MUST_CHECK bool build_id_check(const struct elf_file *file, const char *build_id,
                               struct error *err);
/* Whether the file has this build ID. */
bool build_id_matches(const struct elf_file *file, const char *build_id);
bool build_id_equal(const char *own, const char *recorded);
