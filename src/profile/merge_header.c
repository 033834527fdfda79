/* Merging what describes a profile as a whole: its sample types, period, times and comments. */
#include "profile/import.h"
#include "profile/units.h"

/* The column of `from` that feeds a column of the sum, or NO_INDEX. */
static uint32_t matching_column(const struct profile *sum, size_t column,
                                const struct profile *from)
{
    const struct str type = column_type(sum, column);
    /* The same place comes first, which matters when a profile uses one type twice. */
    if (column < from->columns.len && str_equal(type, column_type(from, column)))
        return (uint32_t)column;
    return profile_match_column(from, type);
}

static bool columns_are_compatible(const struct profile *sum, const struct profile *from)
{
    bool any = false;
    for (size_t i = 0; i < sum->columns.len; i++) {
        const uint32_t match = matching_column(sum, i, from);
        if (match == NO_INDEX)
            continue;
        if (unit_ratio(profile_string(from, from->columns.items[match].unit),
                       profile_string(sum, sum->columns.items[i].unit)) == 0)
            return false;
        any = true;
    }
    return any;
}

bool import_check(const struct merger *merger, const struct profile *from, const char *name,
                  struct error *err)
{
    const struct profile *sum = &merger->builder.profile;
    const struct str ours = profile_string(sum, sum->period_type.type);
    const struct str theirs = profile_string(from, from->period_type.type);
    const bool same_kind = !ours.len || !theirs.len || str_equal(ours, theirs);
    const bool same_columns = columns_are_compatible(sum, from);
    if (same_kind && same_columns)
        return true;
    AUTO_FREE char *our_columns = profile_describe_columns(sum);
    AUTO_FREE char *their_columns = profile_describe_columns(from);
    if (same_columns)
        return fail(err, "cannot merge %s (%s, sampled by %.*s) with %s (%s, sampled by %.*s)",
                    merger->first_name, our_columns, STR_ARG(ours), name, their_columns,
                    STR_ARG(theirs));
    return fail(err, "cannot merge %s (%s) with %s (%s): the sample types differ",
                merger->first_name, our_columns, name, their_columns);
}

static int64_t checked_product(struct builder *builder, double ratio, int64_t factor)
{
    int64_t product = 1;
    if (ratio >= 0x1p63 || __builtin_mul_overflow((int64_t)(ratio + 0.5), factor, &product))
        builder->fault = OVERFLOW_FAULT;
    return product;
}

/* Brings a column of the sum to the finer unit and to a common denominator. */
static int64_t align_column(struct import *im, uint32_t index, const struct column *theirs)
{
    struct column *ours = &im->to->profile.columns.items[index];
    const double ratio = unit_ratio(profile_string(im->from, theirs->unit),
                                    profile_string(&im->to->profile, ours->unit));
    const int64_t divisor = common_divisor(ours->denominator, theirs->denominator);
    const int64_t our_share = theirs->denominator / divisor,
                  their_share = ours->denominator / divisor;
    builder_scale_column(im->to, index, checked_product(im->to, MAX(1 / ratio, 1), our_share));
    ours->denominator = checked_product(im->to, (double)our_share, ours->denominator);
    if (im->to->fault)
        ours->denominator = 1;
    if (ratio < 1)
        ours->unit = import_string(im, theirs->unit);
    const int64_t factor = checked_product(im->to, MAX(ratio, 1), their_share);
    return im->role == MERGE_ADD || im->to->fault ? factor : -factor;
}

/* Returns how many values are left. */
static size_t keep_matched_values(int64_t *values, size_t count, const uint32_t *matches,
                                  size_t width)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (matches[i % width] != NO_INDEX)
            values[kept++] = values[i];
    return kept;
}

static void keep_matched_columns(struct profile *sum, const uint32_t *matches)
{
    const size_t width = sum->columns.len;
    sum->columns.len = 0;
    for (size_t i = 0; i < width; i++)
        if (matches[i] != NO_INDEX)
            sum->columns.items[sum->columns.len++] = sum->columns.items[i];
    sum->values.len = keep_matched_values(sum->values.items, sum->values.len, matches, width);
    sum->event_values.len =
        keep_matched_values(sum->event_values.items, sum->event_values.len, matches, width);
}

/* False if the two columns have one name already. */
static bool adopt_longer_name(struct import *im, uint32_t ours, uint32_t theirs)
{
    struct profile *sum = &im->to->profile;
    string_id *name = &sum->columns.items[ours].type;
    const string_id other = import_string(im, im->from->columns.items[theirs].type);
    const bool differs = *name != other;
    if (profile_string(sum, other).len > profile_string(sum, *name).len)
        *name = other;
    return differs;
}

static void import_columns(struct import *im)
{
    struct profile *sum = &im->to->profile;
    const size_t width = sum->columns.len;
    AUTO_FREE uint32_t *matches = new_index_map(width);
    bool same_layout = width == im->from->columns.len, renamed = false;
    for (uint32_t i = 0; i < width; i++) {
        matches[i] = matching_column(sum, i, im->from);
        same_layout &= matches[i] == i;
        if (matches[i] != NO_INDEX) {
            const int64_t factor = align_column(im, i, &im->from->columns.items[matches[i]]);
            vec_push(&im->columns, (struct column_source){matches[i], factor});
            renamed |= adopt_longer_name(im, i, matches[i]);
        }
    }
    if (im->columns.len < width)
        keep_matched_columns(sum, matches);
    if (!sum->default_column)
        sum->default_column = import_string(im, im->from->default_column);
    if (renamed)
        sum->default_column = vec_last(&sum->columns).type;
    /* As in pprof, differing lists of types make the first common one the default. */
    if (!same_layout &&
        (!sum->default_column ||
         profile_find_column(sum, profile_string(sum, sum->default_column)) == NO_INDEX))
        sum->default_column = sum->columns.items[0].type;
}

/* The sum has the longest period, in the finest unit. */
static void import_period(struct import *im)
{
    struct profile *sum = &im->to->profile;
    const struct profile *from = im->from;
    const double ratio = unit_ratio(profile_string(from, from->period_type.unit),
                                    profile_string(sum, sum->period_type.unit));
    if (!sum->period_type.type && !sum->period_type.unit) {
        sum->period_type.type = import_string(im, from->period_type.type);
        sum->period_type.unit = import_string(im, from->period_type.unit);
        sum->period = MAX(sum->period, from->period);
    } else if (ratio >= 1) {
        const int64_t period = checked_product(im->to, ratio, from->period);
        sum->period = MAX(sum->period, period);
    } else if (ratio > 0) {
        const int64_t period = checked_product(im->to, 1 / ratio, sum->period);
        sum->period = MAX(period, from->period);
        sum->period_type.unit = import_string(im, from->period_type.unit);
    }
}

void import_header(struct import *im)
{
    struct profile *sum = &im->to->profile;
    const struct profile *from = im->from;
    import_columns(im);
    import_period(im);
    if (from->time_nanos && (!sum->time_nanos || from->time_nanos < sum->time_nanos))
        sum->time_nanos = from->time_nanos;
    if (__builtin_add_overflow(sum->duration_nanos, from->duration_nanos, &sum->duration_nanos))
        im->to->fault = OVERFLOW_FAULT;
    sum->is_cut_short |= from->is_cut_short;
    if (!sum->doc_url)
        sum->doc_url = import_string(im, from->doc_url);
    vec_for_each (comment, &from->comments) {
        const string_id id = import_string(im, *comment);
        if (key_set_add(&im->merger->comments, id) == sum->comments.len)
            vec_push(&sum->comments, id);
    }
}
