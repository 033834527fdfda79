#include "tui/explorer.h"

const struct pane *const panes[PANES] = {
    [PANE_FLAME] = &flame_pane, [PANE_TOP] = &top_pane, [PANE_SOURCE] = &source_pane};

static void place_deinit(struct place *place)
{
    free(place->label);
    vec_deinit(&place->zoom);
    vec_deinit(&place->path);
}

static void forget_panes(struct explorer *e)
{
    for (enum pane_id id = 0; id < PANES; id++) {
        if (e->states[id])
            panes[id]->deinit(e->states[id]);
        free(e->states[id]);
        e->states[id] = NULL;
    }
}

static void add_to_message(struct explorer *e, const string_list *warnings)
{
    vec_for_each (text, warnings)
        out_printf(&e->message, "%s%s", e->message.len ? ". " : "", *text);
}

void explorer_init(struct explorer *e, const struct dataset *data, struct scene *scene)
{
    *e = (struct explorer){.node = NO_INDEX};
    explorer_replace_data(e, data, scene);
}

void explorer_deinit(struct explorer *e)
{
    forget_panes(e);
    scene_destroy(e->scene);
    place_deinit(&e->place);
    vec_for_each (place, &e->trail)
        place_deinit(place);
    vec_deinit(&e->trail);
    vec_for_each (options, &e->undo)
        options_deinit(options);
    vec_deinit(&e->undo);
    out_deinit(&e->typed);
    out_deinit(&e->search);
    out_deinit(&e->message);
}

void *explorer_pane_state(struct explorer *e)
{
    const struct pane *pane = panes[e->place.pane];
    void **state = &e->states[e->place.pane];
    *state = *state ? *state : mem_zeroed(1, pane->state_size);
    pane->prepare(e, *state, screen_area().width);
    return *state;
}

void explorer_select(struct explorer *e, uint32_t node)
{
    e->place.line = node == e->node ? e->place.line : 0;
    e->node = node;
    free(e->place.label);
    e->place.label = node == NO_INDEX ? NULL : str_dup(nodes_label(&e->scene->nodes, node));
}

static void find_selection(struct explorer *e)
{
    e->node = e->place.label ? scene_find(e->scene, str_of(e->place.label)) : NO_INDEX;
}

void explorer_leave_trail(struct explorer *e)
{
    struct place copy = {e->place.pane, .label = e->place.label ? mem_strdup(e->place.label) : NULL,
                         .line = e->place.line};
    vec_append(&copy.zoom, e->place.zoom.items, e->place.zoom.len);
    vec_append(&copy.path, e->place.path.items, e->place.path.len);
    vec_push(&e->trail, copy);
}

void explorer_open(struct explorer *e, enum pane_id pane)
{
    if (pane != e->place.pane)
        explorer_leave_trail(e);
    e->place.pane = pane;
}

void explorer_go_back(struct explorer *e)
{
    if (!e->trail.len)
        return;
    place_deinit(&e->place);
    e->place = e->trail.items[--e->trail.len];
    find_selection(e);
}

/* Stays at the same place, as far as the new scene has it. */
static void replace_scene(struct explorer *e, struct scene *scene)
{
    forget_panes(e);
    scene_destroy(e->scene);
    e->scene = scene;
    find_selection(e);
    scene_search(scene, out_contents(&e->search));
    add_to_message(e, &scene->warnings);
}

void explorer_replace_data(struct explorer *e, const struct dataset *data, struct scene *scene)
{
    e->data = data;
    out_clear(&e->message);
    add_to_message(e, &data->subject.warnings);
    add_to_message(e, &data->base.warnings);
    replace_scene(e, scene);
}

/* NULL, with a message, if these options give none. */
static struct scene *try_scene(struct explorer *e, const struct options *options)
{
    struct error err;
    struct scene *scene = scene_create(e->data, options, &err);
    if (!scene)
        explorer_say(e, "%s", err.message);
    return scene;
}

bool explorer_change(struct explorer *e, const struct options *options)
{
    struct scene *scene = try_scene(e, options);
    if (!scene)
        return false;
    options_init_copy(vec_extend(&e->undo, 1), &e->scene->options);
    replace_scene(e, scene);
    return true;
}

void explorer_undo(struct explorer *e)
{
    if (!e->undo.len) {
        explorer_say(e, "There is nothing to undo");
        return;
    }
    AUTO_OPTIONS struct options options = e->undo.items[--e->undo.len];
    struct scene *scene = try_scene(e, &options);
    if (scene)
        replace_scene(e, scene);
}

void explorer_say(struct explorer *e, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    out_clear(&e->message);
    out_vprintf(&e->message, format, args);
    va_end(args);
}
