/*
 * Which frames are the program's own, as opposed to those of its runtime, its standard library and
 * its dependencies. This is told from the profile alone, so it is the same on every machine.
 */
#pragma once

#include "profile/profile.h"

/* The value of the option `own` when it is given without a pattern. */
#define OWN_BY_EVIDENCE "true"

enum owner {
    OWNER_OTHER,
    OWNER_PROGRAM,
    OWNER_OF_BINARY, /* the function is the program's if the binary that holds it is */
};

struct ownership {
    uint8_t *functions; /* an enum owner for each */
    bool *mappings;     /* whether each is the program's */
    bool unmapped;      /* the same for a location without a mapping */
};

#define AUTO_OWNERSHIP CLEANUP(ownership_deinit)

/*
 * `own` is the option of that name: a pattern for the functions, files or binaries that are the
 * program's; or else NULL or OWN_BY_EVIDENCE. Call ownership_deinit() even if this fails.
 */
MUST_CHECK bool ownership_init(struct ownership *ownership, const struct profile *profile,
                               const char *own, struct error *err);
/* Accepts all zeros. */
void ownership_deinit(struct ownership *ownership);

static inline bool line_is_own(const struct ownership *ownership, const struct location *location,
                               const struct line *line)
{
    const enum owner owner = ownership->functions[line->function];
    if (owner != OWNER_OF_BINARY)
        return owner == OWNER_PROGRAM;
    return location->mapping == NO_INDEX ? ownership->unmapped
                                         : ownership->mappings[location->mapping];
}

/* The same for a location that has no lines, and so is known only by its binary. */
static inline bool address_is_own(const struct ownership *ownership, const struct profile *profile,
                                  const struct location *location)
{
    return location_object(profile, location) && ownership->mappings[location->mapping];
}
