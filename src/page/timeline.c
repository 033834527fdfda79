#include "page/timeline.h"

#include "profile/stretch.h"

/* With fewer events to a bar, the picture would show the sampler's beat and not the program's. */
enum { MIN_BARS = 10, MAX_BARS = 300, EVENTS_PER_BAR = 5 };

/* A time of 1, 2 or 5 and zeros, so that a stretch of whole bars is short to write. */
static int64_t round_step(int64_t length, size_t events)
{
    const int64_t bars = (int64_t)MAX(MIN(events / EVENTS_PER_BAR, MAX_BARS), MIN_BARS);
    int64_t step = 1;
    for (unsigned i = 0; length / step >= bars; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

struct timeline {
    int64_t step;
    size_t count;
    struct weight *bars;
};

/* What lies before the first bar or after the last belongs to that bar. */
static size_t bar_at(const struct timeline *t, int64_t time)
{
    return MIN((size_t)(MAX(time, 0) / t->step), t->count - 1);
}

static void add_event(struct timeline *t, const struct event *event, struct weight weight)
{
    const size_t last = bar_at(t, add_clamped(event->start, event->length));
    for (size_t bar = bar_at(t, event->start); bar <= last; bar++) {
        const struct stretch stretch = {bar ? (int64_t)bar * t->step : ALL_TIME.from,
                                        bar < last ? (int64_t)(bar + 1) * t->step : ALL_TIME.to};
        weight_add_clamped(&t->bars[bar],
                           (struct weight){event_share(event, weight.sum, stretch),
                                           event_share(event, weight.count, stretch)});
    }
}

/* The bars are the same whatever the filters leave, so these come from the dataset's profile. */
static struct timeline timeline_for(const struct profile *whole)
{
    int64_t end = 0;
    vec_for_each (recording, &whole->recordings)
        end = MAX(end, recording->end);
    const int64_t step = round_step(end, whole->events.len);
    const size_t count = (size_t)(MAX(end - 1, 0) / step) + 1;
    return (struct timeline){step, count, mem_zeroed(count, sizeof(struct weight))};
}

bool timeline_write(const struct report *report, struct json *json, struct error *err)
{
    const struct query *asked = &report->options->query;
    struct stretch chosen = ALL_TIME;
    if (asked->time && !stretch_parse(str_of(asked->time), &chosen, err))
        return false;
    struct query query = *asked;
    query.time = NULL;
    query.keeps_times = true;
    AUTO_VIEW struct view view;
    if (!view_init(&view, &report->data->profile, &query, err))
        return false;
    struct timeline t = timeline_for(&report->data->profile);
    for (size_t i = 0; i < view.profile.events.len; i++) {
        const int64_t *values = event_values(&view.profile, i);
        add_event(&t, &view.profile.events.items[i],
                  (struct weight){values[view.column], query.mean ? values[view.counts] : 0});
    }
    json_int(json, "step", t.step);
    json_int(json, "from", chosen.from);
    json_int(json, "to", chosen.to);
    json_open(json, "bars", '[');
    for (size_t bar = 0; bar < t.count; bar++)
        json_int(json, NULL, weight_value(&view, t.bars[bar]));
    json_close(json, ']');
    free(t.bars);
    return true;
}
