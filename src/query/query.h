/* What to look at in a profile. The option table fills this in; a NULL string is an empty one. */
#pragma once

#include "util/vec.h"

enum granularity {
    BY_DEFAULT, /* functions, unless the report needs something finer */
    BY_FUNCTIONS,
    BY_FILEFUNCTIONS,
    BY_FILES,
    BY_LINES,
    BY_ADDRESSES,
    BY_PACKAGES,
};

/* Whether the runs of a comparison did the same amount of work. */
enum work_mode { WORK_AUTO, WORK_SAME, WORK_VARIES };

struct query {
    char *sample_index;
    bool mean, relative_percentages;
    char *unit; /* of the numbers in the frames that tagroot and tagleaf add */

    /* Each list holds alternatives, but the entries of tagfocus and focus_row must all hold. */
    string_list focus, ignore, hide, show, show_from, prune_from;
    string_list tagfocus, tagignore, tagshow, taghide;
    string_list focus_row, ignore_row, hide_row; /* whole labels, not patterns */
    char *tagroot, *tagleaf;
    char *own; /* see ownership_init() */
    bool all_frames;
    char *time;       /* FROM:TO */
    bool keeps_times; /* no option: the report reads the view's events */

    enum granularity granularity;
    bool noinlines, showcolumns, short_names;
    char *source_path, *trim_path;
};
