/* Fills in a profile's locations from its binaries, and says what stays unnamed. */
#pragma once

#include "symbols/symbolize.h"

/*
 * A binary that several of the profiles need is read once. Unless `quiet`, it warns of the first
 * profile that is left with unnamed addresses, and returns whether it did.
 */
bool resolve_addresses(struct profile *profiles, size_t count, const struct symbol_mode *mode,
                       bool quiet);

/* Whether resolve_addresses() would open a binary for this profile. */
bool resolve_needs_binaries(struct profile *profile, const struct symbol_mode *mode);

/* Whether the location has an address in a mapping, and nothing else to go by. */
static inline bool location_lacks_name(const struct profile *profile,
                                       const struct location *location)
{
    if (!location->address || location->mapping == NO_INDEX)
        return false;
    /* Go's runtime gives C code a function without a name, and then does not set the flag. */
    return !location->lines.count ||
           (!profile->mappings.items[location->mapping].has_functions &&
            !line_function(profile, &profile->lines.items[location->lines.first])->name);
}

/* A binary that some locations wait for. It may have several mappings. */
struct wanted_binary {
    uint32_t mapping; /* the first */
    index_vec locations;
    bool opened;
    char *problem; /* why it could not be opened or fully read, or NULL */
};

/* Gives one warning about those that still have unnamed addresses. False if none has. */
bool report_unnamed(const struct profile *profile, const struct wanted_binary *binaries,
                    size_t count);
