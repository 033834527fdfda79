/* The rules of -fail_if: reading one, and holding a comparison to it. */
#pragma once

#include "compare/compare.h"

/* SCOPE>LIMIT. Its strings point into the text that it was read from. */
struct rule {
    struct str text;
    bool on_total;
    enum measure measure; /* unless `on_total` */
    struct str pattern;   /* empty for every row that is not small */
    amount limit;
    struct str unit; /* "%", a unit's name, or empty */
};

MUST_CHECK bool rule_parse(struct rule *rule, struct str text, struct error *err);

/* Among the rows of an outcome, this stands for the total. */
#define TOTAL_ROW NO_INDEX

struct outcome {
    struct rule rule;
    index_vec tripped; /* rows, the largest growth first */
    size_t checked;
    size_t doubtful; /* rows that grew past the limit, but within noise */
    size_t blind;    /* rows in which growth of just the limit would be within noise */
    uint32_t largest_blind;
    double detectable; /* the least growth of that row that would be beyond noise */
};

/* Fails if the rule could never trip. Call outcome_deinit() even then. */
MUST_CHECK bool outcome_init(struct outcome *outcome, const struct comparison *comparison,
                             struct rule rule, struct error *err);
void outcome_deinit(struct outcome *outcome);

static inline const struct change *outcome_change(const struct outcome *outcome,
                                                  const struct comparison *comparison, uint32_t row)
{
    return row == TOTAL_ROW ? &comparison->total
                            : compared_change(comparison, row, outcome->rule.measure);
}
