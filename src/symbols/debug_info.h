/* Functions, lines and inlining from DWARF, read through libdw. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/frames.h"

/*
 * Gives frames to the addresses that the file's DWARF covers; none may have frames yet. A frame's
 * function is empty where there are only lines. If the DWARF is damaged it fails, but keeps what
 * it could read.
 */
MUST_CHECK bool debug_info_find_frames(struct elf_file *file, struct frame_table *table,
                                       struct error *err);
