#include "tui/tui.h"

#include <unistd.h>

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

static void explore(struct explorer *e)
{
    for (;;) {
        /* Keys that are already there come before drawing, so that a held key never falls behind.
         */
        struct gesture event = screen_wait(0);
        if (event.key == PRESS_NOTHING) {
            draw_and_elaborate(e);
            event = screen_wait(-1);
        }
        if (!explorer_press(e, event))
            return;
    }
}

bool tui_run(const struct dataset *data, const struct options *options, struct error *err)
{
    struct scene *scene = scene_create(data, options, err);
    if (!scene)
        return false;
    CLEANUP(explorer_deinit) struct explorer explorer;
    explorer_init(&explorer, data, scene);
    AUTO_OUT struct out out;
    report_init_stdout(&out, options);
    if (!screen_open(out.color, err))
        return false;
    struct task task = {show_nothing, .is_cancelled = is_ending};
    task_enter(&task);
    explore(&explorer);
    task_leave(&task);
    screen_close();
    write_command_line(&explorer, &out);
    return out_flush(&out, err);
}
