/*
 * A DWARF package, PROGRAM.dwp, holds the .dwo files of a program that was built with
 * -gsplit-dwarf. libdw reads one only from 0.191 on, so this hands it each unit as a file of its
 * own.
 */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"

/* One unit of a package, which lasts until package_unit_deinit(). All zeros is none. */
struct package_unit {
    Dwarf_Die root;
    Dwarf *dwarf;
    struct Elf *elf;
    void *headers;
};

/* The package beside `program`, ready to be read; or NULL. */
struct elf_file *dwarf_package_create(const struct elf_file *program);

/* Finds the unit for a skeleton unit of `program`. Several threads may read one package. */
bool package_unit_init(struct package_unit *unit, const struct elf_file *package,
                       const struct elf_file *program, Dwarf_Die *skeleton);
void package_unit_deinit(struct package_unit *unit);
