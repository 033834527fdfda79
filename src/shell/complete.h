/* What Tab offers for a half-typed line. This knows nothing of readline or of the file system. */
#pragma once

#include "profile/profile.h"

struct completion {
    size_t start; /* of the text to replace, which does not hold the character before it */
    bool is_file; /* the text is a file's name, which is the caller's to complete */
    string_list candidates; /* sorted and distinct */
    char *common;           /* what replaces the text, if there are any candidates */
    bool is_whole;          /* the word ends there, so a space may follow */
};

/* `line` ends at the cursor. Candidates that are `only_shown` are names instead of patterns. */
void completion_init(struct completion *completion, struct str line, const struct profile *profile,
                     bool only_shown);
/* Leaves all zeros, and accepts that. */
void completion_deinit(struct completion *completion);
