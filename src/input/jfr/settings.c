#include "input/jfr/settings.h"

#include "profile/units.h"
#include "util/scan.h"

/* async-profiler's defaults, for which it writes 0. */
enum { DEFAULT_INTERVAL = 10000000, DEFAULT_WALL_INTERVAL = 50000000 };

struct period_change {
    int64_t ticks, period;
};

/* What async-profiler says. An interval is -1 if it says none. */
struct async_settings {
    int64_t interval, wall;
    bool is_cpu, is_wall;
};

void jfr_settings_deinit(struct jfr_settings *settings)
{
    vec_deinit(&settings->periods);
}

/* The JDK writes "20 ms", and async-profiler a bare number of nanoseconds. Anything else is 0. */
static int64_t parse_period(struct str text)
{
    int64_t number;
    if (!scan(&text, "%d ", &number))
        return 0;
    const struct unit *unit = unit_find(text);
    const double nanos = !text.len ? (double)number
                         : unit && unit->dimension == DIMENSION_TIME
                             ? (double)number * unit_ratio(text, STR("ns"))
                             : 0;
    return nanos > 0 && nanos < 0x1p62 ? (int64_t)nanos : 0;
}

static void take_setting(struct jfr_settings *settings, struct async_settings *async,
                         struct jfr_chunk *chunk, const struct jfr_record *event, struct pool *pool)
{
    const struct jfr_type *subject = jfr_type_of(chunk, jfr_number(event, ROLE_ID));
    const enum jfr_kind kind = subject ? subject->kind : KIND_OTHER;
    const struct str name = pool_get(pool, jfr_text(chunk, event, ROLE_NAME, pool));
    const struct str value = pool_get(pool, jfr_text(chunk, event, ROLE_VALUE, pool));
    if (str_is(name, "enabled")) {
        settings->was_enabled[kind] |= str_is(value, "true");
    } else if (kind == KIND_EXECUTION && str_is(name, "period")) {
        vec_push(&settings->periods,
                 (struct period_change){jfr_number(event, ROLE_START), parse_period(value)});
    } else if (kind == KIND_EXECUTION && str_is(name, "interval")) {
        async->interval = parse_period(value);
    } else if (kind == KIND_EXECUTION && str_is(name, "wall")) {
        async->wall = parse_period(value);
    } else if (str_is(name, "event")) {
        async->is_wall = str_is(value, "wall");
        async->is_cpu = str_is(value, "cpu") || str_is(value, "cpu-clock") ||
                        str_is(value, "itimer") || str_is(value, "ctimer");
    }
}

/* A chunk of the JDK's says none of this, and so resets it. */
static void apply_async(struct jfr_settings *settings, const struct async_settings *async)
{
    const int64_t wall = async->wall >= 0 ? async->wall : async->is_wall ? async->interval : -1;
    settings->wall_period = wall > 0 ? wall : wall == 0 ? DEFAULT_WALL_INTERVAL : 0;
    settings->only_wall = async->is_wall;
    if (async->is_cpu)
        vec_push(
            &settings->periods,
            (struct period_change){0, async->interval > 0 ? async->interval : DEFAULT_INTERVAL});
}

static int compare_changes(const void *left, const void *right, void *context)
{
    (void)context;
    const struct period_change *a = left, *b = right;
    return a->ticks != b->ticks ? COMPARE(a->ticks, b->ticks) : COMPARE(a->period, b->period);
}

void jfr_settings_read(struct jfr_settings *settings, struct jfr_chunk *chunk,
                       bool has_kind[KIND_COUNT])
{
    const struct period_change inherited = {0, jfr_period_at(settings, INT64_MAX)};
    settings->periods.len = 0;
    struct async_settings async = {.interval = -1, .wall = -1};
    CLEANUP(pool_deinit) struct pool pool;
    pool_init(&pool);
    int64_t type_id;
    for (struct cursor events = jfr_events(chunk), body;
         jfr_next_event(chunk, &events, &type_id, &body);) {
        const struct jfr_type *type = jfr_type_of(chunk, type_id);
        has_kind[type ? type->kind : KIND_OTHER] = true;
        if (type && type->kind == KIND_SETTING) {
            struct jfr_record event;
            jfr_unpack(chunk, type, &body, &event);
            take_setting(settings, &async, chunk, &event, &pool);
        }
    }
    vec_sort(&settings->periods, compare_changes, NULL);
    if (settings->periods.len || async.interval >= 0 || async.wall >= 0)
        apply_async(settings, &async);
    else
        vec_push(&settings->periods, inherited);
}

/* The first setting is written just after the recording starts, and holds from then. */
int64_t jfr_period_at(const struct jfr_settings *settings, int64_t ticks)
{
    size_t low = 0, high = settings->periods.len;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (settings->periods.items[middle].ticks <= ticks)
            low = middle;
        else
            high = middle;
    }
    return high ? settings->periods.items[low].period : 0;
}
