/* The terminal as a grid of cells and a source of keys. This is all that knows of ncurses. */
#pragma once

#include "util/error.h"
#include "util/str.h"

enum {
    PEN_BOLD = 1,
    PEN_DIM = 2,
    PEN_REVERSE = 4,
    PEN_UNDERLINE = 8,
};

/* All zeros is the terminal's own text. */
struct pen {
    uint32_t ink, paper; /* 0xRRGGBB, shown as nearly as the terminal can; 0 keeps its own */
    unsigned style;
    unsigned colorless_style; /* added where there are no colours */
};

struct area {
    int row, column, height, width;
};

/* A key is a character's code point, or one of these. */
enum {
    PRESS_ESCAPE = 27,
    PRESS_NOTHING = 0x110000, /* the wait ended, or the screen must be drawn again */
    PRESS_QUIT,               /* Ctrl-C, a signal to end, or the loss of the terminal */
    PRESS_UP,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_ENTER,
    PRESS_BACKSPACE,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
};

/* A key, or a use of the mouse. */
struct gesture {
    uint32_t key;
    int row, column; /* of the mouse */
};

/* Fails if there is no terminal that the screen could open on. It changes nothing. */
MUST_CHECK bool screen_check(struct error *err);
/* A process has one screen. Until it is closed, any signal that ends the process restores it. */
MUST_CHECK bool screen_open(bool use_color, struct error *err);
void screen_close(void);

struct area screen_area(void);
bool screen_has_color(void);
/* `fancy`, or `ascii` if the locale has only that. */
const char *screen_glyph(const char *fancy, const char *ascii);

/* Drawing starts from an empty grid, and reaches the terminal all at once. */
void screen_clear(void);
void screen_show(void);
/* The columns that screen_put() needs for the text. */
int screen_width(struct str text);
/*
 * Writes as much of `*text` as fits in `room` columns, removes that from it, and returns the
 * columns used. Control characters and invalid bytes are spelled out.
 */
int screen_put(int row, int column, int room, struct pen pen, struct str *text);
void screen_fill(int row, int column, int width, struct pen pen);

/* The next event if one is there, and otherwise PRESS_NOTHING. */
struct gesture screen_take_event(void);
/* Waits until there may be one, or until `fd`, unless it is -1, has input. */
void screen_wait(int fd);
/* Whether an event is waiting, and whether PRESS_QUIT is. Both are safe on any thread. */
bool screen_has_event(void);
bool screen_is_ending(void);
