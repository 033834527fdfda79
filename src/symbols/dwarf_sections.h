/* Readies a file's debug sections for libdw. Only libelf's view of them changes, never the file. */
#pragma once

#include "symbols/elf_file.h"

/* Fails if a section does not decompress, which libdw would pass over in silence. */
MUST_CHECK bool dwarf_sections_prepare(struct elf_file *file, struct error *err);
