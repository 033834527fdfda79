/* Holding a comparison to the rules of -fail_if. docs/ci.md says what each verdict means. */
#pragma once

#include "compare/compare.h"
#include "compare/rules.h"

/* Among the rows of an outcome, this stands for the total. */
#define TOTAL_ROW NO_INDEX

/* In order of precedence. */
enum verdict { VERDICT_PASSED, VERDICT_UNSURE, VERDICT_FAILED };

/* Why the profiles cannot tell code from circumstance. */
enum doubt {
    DOUBT_NONE,
    DOUBT_CALLER,  /* a new path grew, and its caller is too noisy to say whether that was a move */
    DOUBT_MACHINE, /* one run a side, and everything slowed alike */
    DOUBT_SPREAD,  /* measured times, of too few runs to show how much they vary */
    DOUBT_WORK,    /* the runs lasted a fixed time, so their totals say nothing */
};

struct outcome {
    struct rule rule;
    /* Rows, the largest growth first. */
    index_vec tripped, unsure;
    index_vec moved; /* those that would have tripped, but for what only moved there */
    enum doubt doubt;
    size_t checked;
    size_t doubtful; /* rows that grew past the limit, but within noise */
    size_t blind;    /* rows in which growth of just the limit would be within noise */
    uint32_t largest_blind;
    double detectable; /* the least growth of that row that would be beyond noise */
    bool may_trip;     /* more runs could well make a row trip that does not now */
};

/* The rules, held to one comparison. All zeros has none. */
struct gate {
    VEC(struct outcome) outcomes;
    enum verdict verdict;
    bool is_blind;   /* some rule could not see its limit */
    bool is_settled; /* more runs are unlikely to change the verdict */
    double slowdown; /* the factor by which everything slowed, where that was a doubt; or else 0 */
};

#define AUTO_GATE CLEANUP(gate_deinit)

/*
 * Finds the comparison's moves, for the rules and for `shown`, and applies the rules, which must
 * outlive the gate. Fails if a rule could never trip, or a run cannot be trusted. Call
 * gate_deinit() even then.
 */
MUST_CHECK bool gate_init(struct gate *gate, struct comparison *comparison,
                          const string_list *rules, enum measure shown, struct error *err);
void gate_deinit(struct gate *gate);

static inline enum verdict outcome_verdict(const struct outcome *outcome)
{
    return outcome->tripped.len ? VERDICT_FAILED : outcome->doubt ? VERDICT_UNSURE : VERDICT_PASSED;
}

static inline const struct change *outcome_change(const struct outcome *outcome,
                                                  const struct comparison *comparison, uint32_t row)
{
    return row == TOTAL_ROW ? &comparison->total
                            : compared_change(comparison, row, outcome->rule.measure);
}
