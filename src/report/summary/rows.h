/* A summary as sections of like rows, which text, Markdown and CSV all list. */
#pragma once

#include "report/summary/summary.h"

/* In text, a longer name is shortened. */
enum { NAME_WIDTH = 56 };

enum section { CHANGES, RUNTIME, OWN, OTHERS, LABELS, SECTIONS };

/* A row that is indented tells more about the one above, and may have no value. */
struct row {
    enum section section;
    bool is_indented, has_value;
    amount value;
    double percent;
    struct str name, note;
};

struct outline {
    const struct summary *s;
    enum data_format format;
    VEC(struct row) rows;
    struct pool texts;
    struct out note, scratch;
};

#define AUTO_OUTLINE CLEANUP(outline_deinit)

/* Takes as many rows as fit in `height` lines, with two for the title of each section. */
void outline_init(struct outline *outline, const struct summary *s, size_t height);
void outline_deinit(struct outline *outline);
