#include "profile/stretch.h"

#include <ctype.h>
#include <math.h>

#include "profile/units.h"

/* The nanoseconds in a unit of time, or 0. Reports have no minutes, so the table lacks them. */
static double nanos_in(struct str name)
{
    if (str_is(name, "m") || str_is(name, "min"))
        return 60e9;
    const struct unit *unit = unit_find(str_is(name, "h") ? STR("hr") : name);
    return unit && unit->dimension == DIMENSION_TIME ? unit->size : 0;
}

/* Takes the digits and points, or else all that is neither, off the front of `*text`. */
static struct str take_run(struct str *text, bool numeric)
{
    size_t length = 0;
    while (length < text->len &&
           (isdigit((unsigned char)text->ptr[length]) || text->ptr[length] == '.') == numeric)
        length++;
    const struct str run = str_take(*text, length);
    *text = str_drop(*text, length);
    return run;
}

bool duration_parse(struct str text, int64_t *nanos, struct error *err)
{
    double sum = 0;
    struct str rest = text;
    do {
        AUTO_FREE char *digits = str_dup(take_run(&rest, true));
        char *end;
        const double number = strtod(digits, &end);
        const struct str unit = take_run(&rest, false);
        if (end == digits || *end || (nanos_in(unit) == 0 && (unit.len || number != 0)))
            return fail(err, "'%.*s' is not a length of time, such as 250ms, 1.5s or 2m30s",
                        STR_ARG(text));
        sum += number * nanos_in(unit);
    } while (rest.len);
    if (!(sum < 0x1p62))
        return fail(err, "%.*s is too long", STR_ARG(text));
    *nanos = llround(sum);
    return true;
}

bool stretch_parse(struct str text, struct stretch *stretch, struct error *err)
{
    struct str from, to;
    *stretch = ALL_TIME;
    if (!str_cut(text, ':', &from, &to))
        return fail(err, "'%.*s' is not FROM:TO, such as 2s:5s, 10s: or :500ms", STR_ARG(text));
    if ((from.len && !duration_parse(from, &stretch->from, err)) ||
        (to.len && !duration_parse(to, &stretch->to, err)))
        return false;
    return stretch->from < stretch->to || fail(err, "%.*s must end after it begins", STR_ARG(text));
}

static int64_t clamp(int64_t time, struct stretch stretch)
{
    return MAX(MIN(time, stretch.to), stretch.from);
}

/* The part of the value that lies before `time`. */
static int64_t share_before(const struct event *event, int64_t value, int64_t time)
{
    const __int128_t elapsed = (__int128_t)time - event->start;
    if (elapsed <= 0)
        return 0;
    return elapsed >= event->length ? value : (int64_t)(value * elapsed / event->length);
}

int64_t event_share(const struct event *event, int64_t value, struct stretch stretch)
{
    return share_before(event, value, stretch.to) - share_before(event, value, stretch.from);
}

void profile_sum_events(struct profile *p)
{
    vec_own(&p->values);
    memset(p->values.items, 0, p->values.len * sizeof *p->values.items);
    for (size_t i = 0; i < p->events.len; i++) {
        int64_t *sums = sample_values(p, p->events.items[i].sample);
        for (size_t column = 0; column < p->columns.len; column++)
            sums[column] = add_clamped(sums[column], event_values(p, i)[column]);
    }
}

static void clip_events(struct profile *p, struct stretch stretch)
{
    __typeof__(p->events) events = {0};
    __typeof__(p->event_values) values = {0};
    for (size_t i = 0; i < p->events.len; i++) {
        const struct event *event = &p->events.items[i];
        const int64_t end = add_clamped(event->start, event->length);
        if (event->start >= stretch.to || end < stretch.from)
            continue;
        const int64_t start = clamp(event->start, stretch);
        vec_push(&events, (struct event){start, clamp(end, stretch) - start, event->sample});
        for (size_t column = 0; column < p->columns.len; column++)
            vec_push(&values, event_share(event, event_values(p, i)[column], stretch));
    }
    vec_deinit(&p->events);
    vec_deinit(&p->event_values);
    p->events = events;
    p->event_values = values;
}

void profile_keep_stretch(struct profile *p, struct stretch stretch)
{
    clip_events(p, stretch);
    profile_sum_events(p);
    profile_drop_empty_samples(p);
    if (p->time_nanos && stretch.from > 0)
        p->time_nanos = add_clamped(p->time_nanos, stretch.from);
    p->duration_nanos = 0;
    vec_own(&p->recordings);
    vec_for_each (recording, &p->recordings) {
        *recording =
            (struct recording){clamp(recording->start, stretch), clamp(recording->end, stretch)};
        p->duration_nanos = add_clamped(p->duration_nanos, recording->end - recording->start);
    }
}

void profile_drop_events(struct profile *p)
{
    vec_deinit(&p->events);
    vec_deinit(&p->event_values);
    vec_deinit(&p->recordings);
}

void profile_forget_times(struct profile *p)
{
    const bool is_sum = p->recordings.len > 1;
    profile_drop_events(p);
    /* A sum keeps the samples that cancelled out, because they need not in a stretch of it. */
    if (is_sum)
        profile_drop_empty_samples(p);
}
