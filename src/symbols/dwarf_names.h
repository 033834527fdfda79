/*
 * GCC records no linker's name for a C++ function that is private to its file, as most lambdas are,
 * so all of those would be called "operator()". This names one by the scopes around it.
 */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/demangle.h"

/* Remembers what it has looked up. All zeros but for `style` starts one. */
struct dwarf_names {
    enum demangling style;
    struct key_set parents, functions; /* the addresses of entries */
    VEC(struct span) families;         /* for each parent, its part of `children` */
    VEC(Dwarf_Die) children;
    string_list names; /* for each function */
};

/*
 * A name such as "shop::Cart::total::{lambda#1}::operator()" for a function or an inlined copy of
 * one. It lasts until dwarf_names_deinit(). NULL if the function's own name says as much.
 */
const char *dwarf_names_qualify(struct dwarf_names *names, Dwarf_Die *function);
void dwarf_names_deinit(struct dwarf_names *names);
