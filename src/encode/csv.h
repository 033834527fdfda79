/* Writes CSV, placing the commas itself: valid UTF-8, one line to a row, and never a formula. */
#pragma once

#include "util/amount.h"
#include "util/out.h"

struct csv {
    struct out *out;
    bool needs_comma;
};

void csv_text(struct csv *csv, struct str text);
/* Empty if the value is not finite. */
void csv_number(struct csv *csv, amount value);
void csv_end_row(struct csv *csv);
