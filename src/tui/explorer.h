/* The state of the full-screen view, and what each of its panes must provide. */
#pragma once

#include "tui/draw.h"
#include "tui/scene.h"

enum pane_id { PANE_FLAME, PANE_TOP, PANE_SOURCE, PANES };

/* Where the user is. It is made of names, so it outlasts a change of filters or a new round. */
struct place {
    enum pane_id pane;
    char *label;    /* of the selected node; NULL if there is none */
    index_vec zoom; /* the call_tree_key()s from the root to the frame that fills the width */
    index_vec path; /* the same to the selected frame */
    int64_t line;   /* the selected one in the source of `label`; 0 for the hottest */
};

enum prompt { PROMPT_NONE, PROMPT_SEARCH, PROMPT_SETTING };

struct explorer {
    const struct dataset *data;
    struct scene *scene;
    uint32_t node; /* the selected one, or NO_INDEX */
    struct place place;
    VEC(struct place) trail;  /* where Escape goes back to */
    VEC(struct options) undo; /* the options before each change */
    void *states[PANES];      /* each pane's own, for this scene; NULL until it is shown */
    size_t scrolls[PANES];    /* each pane's first row, which a new scene starts from */

    enum prompt prompt;
    struct out typed, search;
    size_t trail_at_search; /* Escape first undoes the steps taken since the search began */
    struct out message;     /* shown until the next key */
    bool shows_help, is_frozen;
    int64_t round; /* under -watch, the one that is shown; otherwise 0 */
};

struct pane {
    const char *title;
    size_t state_size; /* the state starts as zeros */
    void (*deinit)(void *state);
    /* Makes the state suit the explorer's place and this width. It is called before each of the
     * functions below, so it does nothing if nothing has changed. */
    void (*prepare)(struct explorer *explorer, void *state, int width);
    void (*draw)(struct explorer *explorer, void *state, struct area area);
    /* Writes the selection's costs on the status line. */
    void (*describe)(struct explorer *explorer, void *state, struct line_pen *line);
    /* Takes a key that means nothing to the explorer itself. */
    void (*press)(struct explorer *explorer, void *state, struct gesture event);
    /* Selects the next match of the search, or the one before. False if it shows none. */
    bool (*step)(struct explorer *explorer, void *state, bool backward);
    /*
     * Works out what is too slow to hold up a key, such as the selection's callers. It runs after
     * the screen is drawn, and the next key cancels it. True if there is now more to draw.
     */
    bool (*elaborate)(struct explorer *explorer, void *state);
};

extern const struct pane flame_pane, top_pane, source_pane;
extern const struct pane *const panes[PANES];

/* Takes over `scene`. */
void explorer_init(struct explorer *explorer, const struct dataset *data, struct scene *scene);
void explorer_deinit(struct explorer *explorer);

/* The state of the pane that is shown, prepared. */
void *explorer_pane_state(struct explorer *explorer);

/* `node` may be NO_INDEX. */
void explorer_select(struct explorer *explorer, uint32_t node);
/* Remembers the present place, for Escape to come back to. */
void explorer_leave_trail(struct explorer *explorer);
void explorer_open(struct explorer *explorer, enum pane_id pane);
void explorer_go_back(struct explorer *explorer);

/* Shows a scene of another dataset, with its warnings, at the same place. Takes over `scene`. */
void explorer_replace_data(struct explorer *explorer, const struct dataset *data,
                           struct scene *scene);
/* Shows the scene for these options, in a way that can be undone; or else says why not. */
bool explorer_change(struct explorer *explorer, const struct options *options);
void explorer_undo(struct explorer *explorer);

void explorer_say(struct explorer *explorer, const char *format, ...) PRINTF_LIKE(2);

/* keys.c: acts on an event. False if it ends the view. */
bool explorer_press(struct explorer *explorer, struct gesture event);
/* frame.c: draws the heading, the pane and the status lines. */
void explorer_draw(struct explorer *explorer);
/* frame.c: the pane whose tab is under the mouse, or PANES. */
enum pane_id tab_at(struct gesture event);
/* help.c: the list of keys. */
void draw_help(struct area area);
/* command_line.c: a command for sh that prints what is shown. */
void write_command_line(struct explorer *explorer, struct out *out);
/* source.c: appends a pattern for the selected function. False if the selection is none. */
bool selected_function_pattern(struct explorer *explorer, struct out *pattern);
