/* The stubs through which a binary calls into libraries. No symbol table lists them. */
#pragma once

#include "symbols/binary.h"
#include "util/out.h"

/* If the address is in such a stub, on x86-64 or arm64, appends a name such as "memcpy@plt". */
bool plt_name(const struct binary *binary, uint64_t address, struct out *name);
