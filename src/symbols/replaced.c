#include "symbols/replaced.h"

#include "util/os/infile.h"

enum machine { MACHINE_UNKNOWN, MACHINE_SAME, MACHINE_OTHER };

static bool examine(const struct profile *profile, const struct mapping *mapping,
                    struct stat *status)
{
    return mapping->inode && stat(profile_string(profile, mapping->file).ptr, status) == 0;
}

/* Where the profile was recorded, going by whether its other files still have their inodes. */
static enum machine find_machine(const struct profile *profile, const struct mapping *but)
{
    enum { ENOUGH_WITNESSES = 32 };
    enum machine machine = MACHINE_UNKNOWN;
    for (size_t i = 0; i < MIN(profile->mappings.len, ENOUGH_WITNESSES); i++) {
        const struct mapping *mapping = &profile->mappings.items[i];
        struct stat status;
        if (!mapping->inode || mapping->file == but->file)
            continue;
        if (examine(profile, mapping, &status) && status.st_ino == mapping->inode)
            return MACHINE_SAME;
        machine = MACHINE_OTHER;
    }
    return machine;
}

bool binary_was_replaced(const struct profile *profile, const struct mapping *mapping,
                         const char *path, int64_t written)
{
    struct stat there, given;
    if (mapping->build_id || !examine(profile, mapping, &there) || stat(path, &given) != 0 ||
        !same_file(&there, &given))
        return false;
    /* A new file often gets the inode of the one just deleted. */
    const bool is_newer = written && file_modified_nanos(&there) > written;
    if (there.st_ino == mapping->inode)
        return is_newer;
    /* A copy on another machine has an inode and a time of its own, which prove nothing. */
    const enum machine machine = find_machine(profile, mapping);
    return machine == MACHINE_SAME || (machine == MACHINE_UNKNOWN && is_newer);
}
