#include "input/perf/samples.h"

#include "util/out.h"
#include "util/task.h"

enum { MAX_LISTED_EVENTS = 8 };

void perf_samples_init(struct perf_samples *s, struct builder *builder)
{
    *s = (struct perf_samples){builder};
    builder_column(builder, STR("samples"), STR("count"));
    builder_period(builder, STR("samples"), STR("count"), 1);
}

void perf_samples_deinit(struct perf_samples *s)
{
    key_set_deinit(&s->events);
    vec_deinit(&s->columns);
}

/* A processor with several kinds of core has a PMU for each kind. */
static bool is_one_kind_of_core(struct str pmu)
{
    return str_starts_with(pmu, STR("cpu_")) || str_starts_with(pmu, STR("armv")) ||
           str_starts_with(pmu, STR("apple_"));
}

/*
 * "cpu_atom/cycles/P" and "cpu_core/cycles:P/" are both "cycles:P", even where a recording has only
 * one of them: the next run may be scheduled on the other kind of core. A raw event keeps its PMU,
 * which decides what its number means.
 */
static struct str sample_type_of(struct str event, struct out *scratch)
{
    struct str pmu, name, modifiers;
    if (!str_cut(event, '/', &pmu, &name) || !is_one_kind_of_core(pmu) ||
        !str_cut(name, '/', &name, &modifiers) || !name.len || str_find(name, STR("event=")) ||
        str_find(name, STR("config=")))
        return event;
    str_consume(&modifiers, STR(":"));
    out_str(scratch, name);
    if (modifiers.len && !str_find(name, STR(":")))
        out_char(scratch, ':');
    out_str(scratch, modifiers);
    return out_contents(scratch);
}

static bool is_clock(struct str event)
{
    return str_starts_with(event, STR("cpu-clock")) || str_starts_with(event, STR("task-clock"));
}

/* Adds a zero to each of `count` rows of `width` values, which have room for that. */
static void widen_rows(int64_t *values, size_t count, size_t width)
{
    for (size_t i = count; i--;) {
        memmove(values + i * (width + 1), values + i * width, width * sizeof *values);
        values[i * (width + 1) + width] = 0;
    }
}

/* An event can first appear anywhere, and then the samples so far get a zero for it. */
static void add_column(struct builder *builder, struct str type, bool has_period)
{
    struct profile *p = &builder->profile;
    vec_extend(&p->values, p->samples.len);
    widen_rows(p->values.items, p->samples.len, p->columns.len);
    vec_extend(&p->event_values, p->events.len);
    widen_rows(p->event_values.items, p->events.len, p->columns.len);
    builder_column(builder, type, is_clock(type) && has_period ? STR("nanoseconds") : STR("count"));
}

bool perf_samples_column(struct perf_samples *s, struct str event, bool has_period,
                         uint32_t *column, struct error *err)
{
    const uint32_t index = key_set_add(&s->events, builder_string(s->builder, event));
    if (unlikely(index == s->columns.len)) {
        const struct profile *p = &s->builder->profile;
        AUTO_OUT struct out scratch = {0};
        const struct str type = sample_type_of(event, &scratch);
        uint32_t at = 1;
        while (at < p->columns.len && !str_equal(column_type(p, at), type))
            at++;
        if (at > MAX_EVENTS)
            return fail(err, "there are more events than the limit of %d", MAX_EVENTS);
        if (at == p->columns.len)
            add_column(s->builder, type, has_period);
        vec_push(&s->columns, at);
    }
    *column = s->columns.items[index];
    return true;
}

uint32_t perf_samples_labels(struct perf_samples *s, struct str command, struct str pid,
                             struct str tid)
{
    static const char *const keys[] = {"command", "pid", "tid"};
    const struct str texts[COUNT_OF(keys)] = {command, pid, tid};
    struct label labels[COUNT_OF(keys)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (texts[i].len)
            labels[count++] = (struct label){.key = builder_string(s->builder, str_of(keys[i])),
                                             .text = builder_string(s->builder, texts[i])};
    return builder_label_set(s->builder, labels, count);
}

void perf_samples_add(struct perf_samples *s, const uint32_t *stack, size_t depth,
                      struct perf_sample sample)
{
    if (sample.nanos >= 0) {
        s->first_nanos = s->has_times ? MIN(s->first_nanos, sample.nanos) : sample.nanos;
        s->last_nanos = MAX(s->last_nanos, sample.nanos);
        s->has_times = true;
    }
    s->counts[sample.column]++;
    s->values[sample.column] = sample.period;
    s->values[0] = 1;
    builder_timed_sample(s->builder, stack, depth, sample.labels, s->values, sample.nanos);
    s->values[sample.column] = 0;
}

static struct str type_of(const struct perf_samples *s, uint32_t column)
{
    return column_type(&s->builder->profile, column);
}

/* Cycles that were stalled, or of a bus, are no measure of time spent. */
static bool measures_time(struct str event)
{
    const char *slash = memchr(event.ptr, '/', event.len); /* as in "cpu/cycles/" */
    event = slash ? str_between(slash + 1, str_end(event)) : event;
    return is_clock(event) || str_starts_with(event, STR("cycles")) ||
           str_starts_with(event, STR("cpu-cycles"));
}

/*
 * Events that were sampled at one frequency have nearly the same count. Which of them has a few
 * more is chance, and must not decide what a gate checks.
 */
static uint32_t commonest_column(const struct perf_samples *s, uint32_t end)
{
    uint64_t most = 0;
    for (uint32_t column = 1; column < end; column++)
        most = MAX(most, s->counts[column]);
    uint32_t best = 0;
    for (uint32_t column = 1; column < end; column++) {
        if (s->counts[column] < most - most / 5)
            continue;
        const struct str event = type_of(s, column), rival = type_of(s, best);
        const int order = COMPARE(measures_time(event), measures_time(rival));
        if (!best || order > 0 || (!order && str_compare(event, rival) < 0))
            best = column;
    }
    return best;
}

static void choose_default_event(const struct perf_samples *s)
{
    struct profile *p = &s->builder->profile;
    const uint32_t end = (uint32_t)p->columns.len, best = commonest_column(s, end);
    p->default_column = p->columns.items[best].type;
    AUTO_OUT struct out others = {0};
    for (uint32_t column = 1, listed = 0; column < end && listed < MAX_LISTED_EVENTS; column++)
        if (column != best)
            out_printf(&others, "%s%.*s (%ju)", listed++ ? ", " : "", STR_ARG(type_of(s, column)),
                       (uintmax_t)s->counts[column]);
    if (end - 2 > MAX_LISTED_EVENTS)
        out_printf(&others, " and %u more", end - 2 - MAX_LISTED_EVENTS);
    warning("the default event is %.*s (%ju sample%s); -sample_index also takes %s",
            STR_ARG(type_of(s, best)), (uintmax_t)s->counts[best], s->counts[best] == 1 ? "" : "s",
            out_contents(&others).ptr);
}

void perf_samples_finish(struct perf_samples *s)
{
    struct profile *p = &s->builder->profile;
    p->duration_nanos = s->last_nanos - s->first_nanos;
    if (!s->has_times)
        p->events.len = p->event_values.len = 0;
    vec_for_each (event, &p->events)
        event->start = MAX(event->start - s->first_nanos, 0);
    if (p->columns.len > 2)
        choose_default_event(s);
}
