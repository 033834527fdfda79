/* Readies a file's debug sections for libdw. Only libelf's view of them changes, never the file. */
#pragma once

#include "symbols/elf_file.h"

/* Fails if a section does not decompress, which libdw would pass over in silence. */
MUST_CHECK bool dwarf_sections_prepare(struct elf_file *file, struct error *err);

struct Dwarf;
/* dwarf_begin_elf() for a file that is ready, with a lack of memory handled in the usual way. */
struct Dwarf *dwarf_open(struct Elf *elf);
/* What last went wrong in libdw on this thread, once a file has been opened. */
const char *dwarf_fault(void);
/* Ends the process if that was a lack of memory, or if libdw might soon run into one. */
void dwarf_check_memory(void);

struct Elf_Scn;
/* Makes libelf give out `bytes` as a section's contents. They must outlive its file. */
bool dwarf_section_point_at(struct Elf_Scn *scn, struct str bytes);
/* Hides all debug sections but .debug_frame, so that libdw inflates no other. False without one. */
bool dwarf_sections_keep_frames(struct elf_file *file);
