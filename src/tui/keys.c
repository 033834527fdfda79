/* The keys that mean the same in every pane. */
#include <limits.h>
#include <wchar.h>

#include "tui/explorer.h"

/* Adds to a list, and replaces any other option's value. */
static bool change_option(struct explorer *e, struct str name, const char *value)
{
    const struct option *option = option_find(name);
    if (!option || !option->url) {
        explorer_say(
            e, option ? "%.*s can be set only when cprof starts" : "There is no option '%.*s'",
            STR_ARG(name));
        return false;
    }
    AUTO_OPTIONS struct options options;
    options_init_copy(&options, &e->scene->options);
    /* A unit suits only the sample type that it was chosen for. */
    struct error err;
    const bool ok = option_add(&options, option, name, value, &err) &&
                    (option->means != MEANS_SAMPLE_TYPE ||
                     option_set(&options, option_find(STR("unit")), STR("unit"), "minimum", &err));
    if (!ok)
        explorer_say(e, "%s", err.message);
    return ok && explorer_change(e, &options);
}

static void toggle(struct explorer *e, struct str name, bool is_on)
{
    change_option(e, name, is_on ? "false" : "true");
}

static void filter_selection(struct explorer *e, struct str filter)
{
    if (e->place.label)
        change_option(e, filter, e->place.label);
    else
        explorer_say(e, "Select a frame or a row first");
}

static void next_sample_type(struct explorer *e)
{
    const struct view *view = &e->scene->report.view;
    const uint32_t column = (view->column + 1) % (uint32_t)view->profile.columns.len;
    const struct str type = column_type(&view->profile, column);
    /* A name reads better in the last command line, but two types may have the same one. */
    uint32_t named;
    struct error err;
    const bool has_name = column_choose(&view->profile, type.ptr, &named, &err) && named == column;
    AUTO_FREE char *index = has_name ? str_dup(type) : mem_printf("%u", column);
    if (column == view->column)
        explorer_say(e, "This profile has only one sample type");
    else
        change_option(e, STR("sample_index"), index);
}

static void next_granularity(struct explorer *e)
{
    static const char *const next[] = {
        [BY_DEFAULT] = "lines",       [BY_FUNCTIONS] = "lines", [BY_FILEFUNCTIONS] = "lines",
        [BY_LINES] = "files",         [BY_FILES] = "packages",  [BY_PACKAGES] = "addresses",
        [BY_ADDRESSES] = "functions",
    };
    change_option(e, STR("granularity"), next[e->scene->options.query.granularity]);
}

static void step_to_match(struct explorer *e, bool backward)
{
    if (panes[e->place.pane]->step(e, explorer_pane_state(e), backward))
        return;
    if (!e->search.len)
        explorer_say(e, "Search first, with /");
    else if (e->scene->search.weight.sum && e->place.pane == PANE_FLAME)
        explorer_say(e, "No match is wide enough to be drawn here; Top has them all");
    else
        explorer_say(e, "Nothing matches");
}

static void search_for(struct explorer *e, struct str text)
{
    out_clear(&e->search);
    out_str(&e->search, text);
    scene_search(e->scene, text);
    if (text.len && e->place.pane == PANE_SOURCE)
        explorer_open(e, PANE_TOP);
    e->trail_at_search = e->trail.len;
    if (text.len && !scene_matches(e->scene, e->node))
        step_to_match(e, false);
}

static void finish_prompt(struct explorer *e)
{
    const struct str text = out_contents(&e->typed);
    struct str name, value;
    if (e->prompt == PROMPT_SEARCH) {
        search_for(e, text);
    } else if (str_trim(text).len) {
        const bool has_value = str_cut(text, '=', &name, &value);
        name = str_trim(name);
        str_consume(&name, STR("-"));
        const struct option *option = option_find(name);
        if (option && !has_value && !option_is_flag(option, name))
            explorer_say(e, "%s needs a value: %s=%s", option->name, option->name, option->value);
        else
            change_option(e, name, has_value ? value.ptr : FLAG_VALUE);
    }
}

static void type_key(struct explorer *e, uint32_t key)
{
    enum { CTRL_U = 'U' - '@' };
    struct out *typed = &e->typed;
    char bytes[MB_LEN_MAX];
    if (key == PRESS_ENTER)
        finish_prompt(e);
    if (key == PRESS_ENTER || key == PRESS_ESCAPE || (key == PRESS_BACKSPACE && !typed->len)) {
        e->prompt = PROMPT_NONE;
    } else if (key == PRESS_BACKSPACE) {
        while (--typed->len && (typed->data[typed->len] & 0xc0) == 0x80)
            continue;
    } else if (key == CTRL_U) {
        out_clear(typed);
    } else if (key >= ' ' && key < PRESS_NOTHING) {
        const size_t size = wcrtomb(bytes, (wchar_t)key, &(mbstate_t){0});
        out_write(typed, bytes, size <= sizeof bytes ? size : 0);
    }
}

/* False if the key is not one that changes an option. */
static bool press_option_key(struct explorer *e, uint32_t key)
{
    const struct options *options = &e->scene->options;
    switch (key) {
    case 'F':
    case 'I':
    case 'H':
        filter_selection(e, key == 'F'   ? STR("focus_row")
                            : key == 'I' ? STR("ignore_row")
                                         : STR("hide_row"));
        break;
    case 'u':
        explorer_undo(e);
        break;
    case 't':
        next_sample_type(e);
        break;
    case 'g':
        next_granularity(e);
        break;
    case 'o':
        toggle(e, STR("own"), options->query.own);
        break;
    case 'c':
        toggle(e, STR("cum"), options->sort == SORT_CUM);
        explorer_open(e, PANE_TOP);
        break;
    case 'i':
        toggle(e, STR("inverted"), options->inverted);
        explorer_open(e, PANE_FLAME);
        break;
    default:
        return false;
    }
    return true;
}

static void press_pane_key(struct explorer *e, struct gesture event)
{
    static const char letters[] = "kjhl";
    static const uint32_t arrows[] = {PRESS_UP, PRESS_DOWN, PRESS_LEFT, PRESS_RIGHT};
    for (size_t i = 0; i < COUNT_OF(arrows); i++)
        event.key = event.key == (uint32_t)letters[i] ? arrows[i] : event.key;
    if (event.key == PRESS_CLICK && tab_at(event) != PANES)
        explorer_open(e, tab_at(event));
    else if (e->scene->has_samples)
        panes[e->place.pane]->press(e, explorer_pane_state(e), event);
}

bool explorer_press(struct explorer *e, struct gesture event)
{
    const uint32_t key = event.key;
    if (key == PRESS_NOTHING || key == PRESS_QUIT)
        return key != PRESS_QUIT;
    out_clear(&e->message);
    explorer_pane_state(e); /* which settles the selection */
    if (e->prompt) {
        type_key(e, key);
    } else if (e->shows_help || key == '?') {
        e->shows_help = !e->shows_help;
    } else if (key == 'q') {
        return false;
    } else if (key >= '1' && key < '1' + PANES) {
        explorer_open(e, key - '1');
    } else if (key == '/' || key == 'f') {
        e->prompt = key == '/' ? PROMPT_SEARCH : PROMPT_SETTING;
        out_clear(&e->typed);
    } else if (key == 'n' || key == 'N') {
        step_to_match(e, key == 'N');
    } else if (key == PRESS_ESCAPE || key == PRESS_BACKSPACE) {
        if (e->search.len && e->trail.len <= e->trail_at_search)
            search_for(e, STR(""));
        else
            explorer_go_back(e);
    } else if (key == ' ') {
        e->is_frozen = e->round && !e->is_frozen;
    } else if (!press_option_key(e, key)) {
        press_pane_key(e, event);
    }
    return true;
}
