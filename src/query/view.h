/* A profile as a query sees it: filtered, and with one column chosen. */
#pragma once

#include "profile/profile.h"
#include "query/query.h"
#include "util/out.h"

/* A sum of sample values and, under -mean, of the first column's, by which it is divided. */
struct weight {
    int64_t sum, count;
};

struct view {
    struct profile profile; /* shares with the original all that the filters leave alone */
    const struct query *query;
    uint32_t column;
    uint32_t counts; /* see mean_divisor() */
    /*
     * What percentages refer to: the sum of the magnitudes, of the base's samples if there are any.
     * No sum over distinct samples can overflow, because that sum did not.
     */
    int64_t total;
    int64_t whole; /* that before the filters, which differs under -relative_percentages */
    bool of_base;  /* whether those are sums of the base's samples */
    bool has_negatives;
    VEC(const char *) unmatched; /* the names of the filters that matched nothing */
    struct key_set unit_keys;    /* keys of numeric labels, and for each the first unit given */
    VEC(string_id) units;
};

#define AUTO_VIEW CLEANUP(view_deinit)

/* `profile` and `query` must outlive the view. Call view_deinit() even if this fails. */
MUST_CHECK bool view_init(struct view *view, const struct profile *profile,
                          const struct query *query, struct error *err);
/* Accepts all zeros. */
void view_deinit(struct view *view);

/* The column that -mean divides by: the first, as in pprof, but JFR has one before each amount. */
uint32_t mean_divisor(const struct profile *profile, uint32_t column);

/* What the filters have left of `whole`. */
int64_t view_kept(const struct view *view);

static inline const struct column *view_column(const struct view *view)
{
    return &view->profile.columns.items[view->column];
}

static inline const struct column *view_counts(const struct view *view)
{
    return &view->profile.columns.items[view->counts];
}

static inline struct str view_string(const struct view *view, string_id id)
{
    return profile_string(&view->profile, id);
}

static inline struct weight sample_weight(const struct view *view, size_t sample)
{
    const int64_t *values = sample_values(&view->profile, sample);
    return (struct weight){values[view->column], view->query->mean ? values[view->counts] : 0};
}

static inline void weight_add(struct weight *total, struct weight part)
{
    total->sum += part.sum;
    total->count += part.count;
}

/* For sums in which a sample may count twice, and which the total therefore does not bound. */
static inline void weight_add_clamped(struct weight *total, struct weight part)
{
    *total =
        (struct weight){add_clamped(total->sum, part.sum), add_clamped(total->count, part.count)};
}

/* The value to show: the sum, or the mean. */
static inline int64_t weight_value(const struct view *view, struct weight weight)
{
    if (!weight.count)
        return weight.sum;
    const __int128_t mean = (__int128_t)weight.sum * view_counts(view)->denominator / weight.count;
    return (int64_t)MAX(MIN(mean, INT64_MAX), -INT64_MAX);
}

/* A numeric label's own unit; or that of others with its key; or else what the key suggests. */
struct str label_unit(const struct view *view, const struct label *label);
/* Sets the memory buffer `value` to a set's values for a key, joined by commas. False if none. */
bool label_set_value(const struct view *view, uint32_t set, struct str key, struct out *value);
/* Whether this is the label that marks a base sample. */
bool label_is_base(const struct profile *profile, const struct label *label);
