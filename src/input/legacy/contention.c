/*
 * The contention text of C++ servers, and Go's block and mutex profiles with debug=1:
 *
 *     --- mutex:
 *     cycles/second=2500000000
 *     sampling period=5
 *     cycles count @ 0x4005d0 0x4006f1
 */
#include "input/legacy/legacy.h"

/* Reads "name = number" lines, up to the first line that is none of them. False at the end. */
static bool read_settings(struct legacy *r, int64_t *cycles_per_second)
{
    struct profile *profile = &r->builder->profile;
    while (legacy_next_record(r)) {
        struct str text = r->lines.line;
        int64_t number;
        if (scan(&text, "cycles/second =%d", &number))
            *cycles_per_second = number;
        else if (scan(&text, "sampling period =%d", &number))
            profile->period = number;
        else if (scan(&text, "ms since reset =%d", &number))
            profile->duration_nanos = legacy_product(r, number, 1000000);
        else if (!scan(&text, "discarded samples ="))
            return true;
    }
    return false;
}

/*
 * Recent versions of Go multiply by the period as they record, and old ones leave that to the
 * reader. The text does not say which wrote it, but then every count is a multiple of the period.
 */
static bool is_unsampled_already(const struct profile *profile)
{
    for (size_t i = 0; i < profile->samples.len; i++)
        if (sample_values(profile, i)[0] % profile->period)
            return false;
    return true;
}

static void unsample(struct legacy *r, int64_t factor, int64_t cycles_per_second)
{
    const struct profile *profile = &r->builder->profile;
    const double cycles_per_nanosecond = (double)cycles_per_second / 1e9;
    builder_scale_column(r->builder, 0, factor);
    for (size_t i = 0; cycles_per_second > 0 && i < profile->samples.len; i++) {
        int64_t *delay = &sample_values(profile, i)[1];
        *delay = legacy_integer(r, (double)*delay * (double)factor / cycles_per_nanosecond);
    }
}

static bool read_contention(struct stream *stream, struct builder *builder, struct error *err)
{
    AUTO_LEGACY struct legacy r;
    legacy_init(&r, stream, builder);
    builder_column(builder, STR("contentions"), STR("count"));
    builder_column(builder, STR("delay"), STR("nanoseconds"));
    builder_period(builder, STR("contentions"), STR("count"), 1);
    lines_next_content(&r.lines);
    const bool go_mutex = str_starts_with(r.lines.line, STR("--- mutex:"));
    const bool is_cpp = str_starts_with(r.lines.line, STR("--- contentionz"));
    int64_t cycles_per_second = 0;
    for (bool more = read_settings(&r, &cycles_per_second); more; more = legacy_next_record(&r)) {
        struct str text = r.lines.line;
        int64_t values[2];
        if (scan(&text, "%d %d @", &values[1], &values[0]) && legacy_push_all(&r, text, 1))
            legacy_add_commented_sample(&r, values);
        else if (!legacy_reject(&r, "a known setting, or 'cycles count @ addresses'", err))
            return false;
    }
    const int64_t period = builder->profile.period;
    const bool scaled = period < 1 || (go_mutex && is_unsampled_already(&builder->profile));
    unsample(&r, scaled ? 1 : period, cycles_per_second);
    if (is_cpp)
        legacy_expect_memory_map(&r);
    else
        legacy_find_memory_map(&r);
    legacy_finish(&r, LEGACY_CONTENTION);
    return true;
}

static bool recognizes_contention(struct str head)
{
    struct str line = head_next_content(&head);
    return scan(&line, "--- contentionz") || scan(&line, "--- contention:") ||
           scan(&line, "--- mutex:");
}

const struct format contention_format = {"contention", recognizes_contention, read_contention};
