/*
 * What a search finds, in every front end. Its text is read as -focus reads it: an RE2 pattern for
 * the name of a function, of its source file or of its binary. So its weight is what -focus of the
 * same text would leave. A text that is no pattern, a half-typed one for example, stands for
 * itself.
 */
#pragma once

#include "query/nodes.h"

/* The same in a sentence for the user. */
#define SEARCH_RULE                                                                                \
    "A search matches as -focus does: it is an RE2 pattern for the name of a function, its file "  \
    "or its binary. Start with (?i) to ignore case."

struct search {
    bool *found;          /* for each node, whether any of its frames matches */
    struct weight weight; /* of the samples that hold a match, each counted once */
    bool any; /* whether one of those has a value; in a diff, their sum may still be 0 */
};

#define AUTO_SEARCH CLEANUP(search_deinit)

void search_init(struct search *search, const struct nodes *nodes, struct str text);
/* Accepts all zeros. */
void search_deinit(struct search *search);
