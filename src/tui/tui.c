#include "tui/tui.h"

#include "load/watch.h"
#include "tui/explorer.h"
#include "util/task.h"

bool tui_check(struct error *err)
{
    return screen_check(err);
}

static bool is_ending(void *context)
{
    (void)context;
    return screen_is_ending();
}

static bool has_event(void *context)
{
    (void)context;
    return screen_has_event();
}

/* Nothing may be printed over the screen. What matters is in the scene's or the dataset's warnings.
 */
static void show_nothing(enum message_kind kind, const char *text)
{
    (void)kind, (void)text;
}

/* Draws, and then uses the time until the next key for what is slow. */
static void draw_and_elaborate(struct explorer *e)
{
    for (bool more = true; more;) {
        explorer_draw(e);
        void *state = explorer_pane_state(e);
        struct task idle = {.is_cancelled = has_event};
        task_enter(&idle);
        more = panes[e->place.pane]->elaborate(e, state);
        task_leave(&idle);
        string_list_deinit(&idle.warnings);
    }
}

/* The watch's side of the view. All zeros is none. */
struct feed {
    struct watch *watch;
    struct round *shown;
};

static void feed_deinit(struct feed *feed)
{
    watch_stop(&feed->watch);
    round_destroy(&feed->shown);
}

/* A round that fails, or that the options do not suit, leaves the last one on the screen. */
static void follow_feed(struct explorer *e, struct feed *feed)
{
    AUTO_ROUND struct round *round = watch_take(feed->watch);
    if (!round)
        return;
    struct scene *scene =
        round->ok ? scene_create(&round->data, &e->scene->options, &round->error) : NULL;
    if (!scene) {
        explorer_say(e, "round %jd: %s", (intmax_t)round->number, round->error.message);
        return;
    }
    e->round = round->number;
    explorer_replace_data(e, &round->data, scene);
    struct round *previous = feed->shown;
    feed->shown = round;
    round = previous;
}

static void explore(struct explorer *e, struct feed *feed)
{
    for (bool going = true; going;) {
        /* Keys that are already there come before drawing, so that a held key never falls behind.
         */
        const struct gesture event = screen_take_event();
        going = explorer_press(e, event);
        if (event.key != PRESS_NOTHING)
            continue;
        const bool is_live = feed->watch && !e->is_frozen;
        if (is_live)
            follow_feed(e, feed);
        draw_and_elaborate(e);
        screen_wait(is_live ? watch_descriptor(feed->watch) : -1);
    }
}

static bool show(const struct dataset *data, const struct options *options, struct feed *feed,
                 struct error *err)
{
    struct scene *scene = scene_create(data, options, err);
    if (!scene)
        return false;
    CLEANUP(explorer_deinit) struct explorer explorer;
    explorer_init(&explorer, data, scene);
    explorer.round = feed->shown ? feed->shown->number : 0;
    AUTO_OUT struct out out;
    report_init_stdout(&out, options);
    if (!screen_open(out.color, err))
        return false;
    struct task task = {show_nothing, .is_cancelled = is_ending};
    task_enter(&task);
    explore(&explorer, feed);
    task_leave(&task);
    screen_close();
    write_command_line(&explorer, &out);
    return out_flush(&out, err);
}

bool tui_run(const struct dataset *data, const struct options *options, struct error *err)
{
    return show(data, options, &(struct feed){0}, err);
}

bool tui_watch(struct load_plan plan, const struct options *options, struct error *err)
{
    plan.needs &= ~(unsigned)NEED_ROUNDS;
    CLEANUP(feed_deinit) struct feed feed = {.watch = watch_start(plan, err)};
    if (!feed.watch)
        return false;
    feed.shown = watch_await_first(feed.watch, err);
    return feed.shown && show(&feed.shown->data, options, &feed, err);
}
