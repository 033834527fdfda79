#include "tui/screen.h"

#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1
#include <curses.h>

#include "tui/palette.h"
#include "tui/signals.h"
#include "util/os/dynlib.h"
#include "util/table.h"
#include "util/text.h"

/* clang-format off */
#define CURSES_FUNCTIONS(F)                                                                        \
    F(newterm) F(endwin) F(delscreen) F(newwin) F(delwin) F(resize_term) F(wresize) F(clearok)     \
    F(cbreak) F(noecho) F(keypad) F(nodelay) F(set_escdelay) F(curs_set) F(typeahead) F(mousemask) \
    F(mouseinterval) F(getmouse) F(wget_wch) F(start_color) F(use_default_colors) F(init_pair)     \
    F(werase) F(wattr_set) F(mvwaddnwstr) F(wrefresh) F(getmaxx) F(getmaxy) F(tigetstr)            \
    F(tigetnum) F(use_tioctl) F(unget_wch) F(ungetch)
/* clang-format on */
DYNLIB(curses, "libncursesw.so.6", "libncursesw6", CURSES_FUNCTIONS);

enum { ESCAPE_DELAY_MS = 25, TAB_WIDTH = 4, MAX_PAIRS = 256 };

static struct screen {
    SCREEN *terminal;
    WINDOW *window;
    FILE *keys;
    char *old_locale;
    bool is_utf8;
    int colors, pair_limit;
    struct key_set pairs; /* of an ink and a paper; pair n has the number n + 1 */
    struct termios old_modes;
    struct out reset; /* what a terminal must be sent to be as it was */
} screen;

/* The keys come from the terminal itself if standard input held a profile. */
static FILE *open_keys(void)
{
    const int fd = isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open("/dev/tty", O_RDONLY | O_CLOEXEC);
    return fd < 0 ? NULL : fdopen(fd, "r");
}

bool screen_check(struct error *err)
{
    FILE *keys = isatty(STDOUT_FILENO) ? open_keys() : NULL;
    if (!keys)
        return fail(err, "the full-screen view needs a terminal; -flame and -top write to a pipe");
    fclose(keys);
    return curses_load(err);
}

/* NULL if the terminal lacks it. */
static const char *capability(const char *name)
{
    const char *text = curses.tigetstr(name);
    return (intptr_t)text == -1 ? NULL : text;
}

/* endwin() is not safe in a signal handler, so what it would send is worked out beforehand. */
static void prepare_reset(void)
{
    static const char *const names[] = {"sgr0", "rmkx", "cnorm", "rmcup"};
    if (capability("kmous"))
        out_puts(&screen.reset, "\033[?1006;1000l");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = str_of(capability(names[i])).ptr;
        const char *delay = strstr(text, "$<");
        out_write(&screen.reset, text, delay ? (size_t)(delay - text) : strlen(text));
    }
}

static void rescue_terminal(void)
{
    (void)!write(STDOUT_FILENO, screen.reset.data, screen.reset.len);
    tcsetattr(STDOUT_FILENO, TCSANOW, &screen.old_modes);
}

static void start_colors(void)
{
    if (curses.tigetnum("colors") < 8 || curses.start_color() != OK ||
        curses.use_default_colors() != OK)
        return;
    /* A terminal with millions of colours takes their numbers as red, green and blue. */
    screen.colors = curses.tigetnum("colors") == 256 ? 256 : 8;
    screen.pair_limit = MIN(curses.tigetnum("pairs"), MAX_PAIRS);
}

bool screen_open(bool use_color, struct error *err)
{
    if (!screen_check(err))
        return false;
    screen.keys = open_keys();
    tcgetattr(STDOUT_FILENO, &screen.old_modes);
    screen.old_locale = mem_strdup(setlocale(LC_CTYPE, NULL));
    setlocale(LC_CTYPE, "");
    screen.is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    /* ncurses leaves alone the signals that are already caught. */
    signals_catch(rescue_terminal);
    curses.use_tioctl(TRUE);
    screen.terminal = screen.keys ? curses.newterm(NULL, stdout, screen.keys) : NULL;
    screen.window = screen.terminal && capability("cup") ? curses.newwin(0, 0, 0, 0) : NULL;
    if (!screen.window) {
        screen_close();
        return fail(err, "cannot draw on a terminal of type '%s'; try TERM=xterm-256color",
                    str_of(getenv("TERM")).ptr);
    }
    prepare_reset();
    curses.cbreak();
    curses.noecho();
    curses.keypad(screen.window, TRUE);
    curses.nodelay(screen.window, TRUE);
    curses.set_escdelay(ESCAPE_DELAY_MS);
    curses.typeahead(-1);
    curses.curs_set(0);
    curses.mouseinterval(0);
    curses.mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    if (use_color)
        start_colors();
    return true;
}

void screen_close(void)
{
    if (screen.window)
        curses.delwin(screen.window);
    if (screen.terminal) {
        curses.endwin();
        curses.delscreen(screen.terminal);
    }
    signals_release();
    setlocale(LC_CTYPE, screen.old_locale);
    if (screen.keys)
        fclose(screen.keys);
    free(screen.old_locale);
    key_set_deinit(&screen.pairs);
    out_deinit(&screen.reset);
    screen = (struct screen){0};
}

struct area screen_area(void)
{
    return (struct area){0, 0, curses.getmaxy(screen.window), curses.getmaxx(screen.window)};
}

bool screen_has_color(void)
{
    return screen.colors;
}

const char *screen_glyph(const char *fancy, const char *ascii)
{
    return screen.is_utf8 ? fancy : ascii;
}

void screen_clear(void)
{
    curses.werase(screen.window);
}

void screen_show(void)
{
    curses.wrefresh(screen.window);
}

static short color_number(uint32_t rgb)
{
    if (!rgb)
        return -1;
    return (short)(screen.colors == 256 ? palette_nearest_of_256(rgb) : palette_nearest_of_8(rgb));
}

static short pair_of(struct pen pen)
{
    if (!screen.colors || (!pen.ink && !pen.paper))
        return 0;
    const short paper = color_number(pen.paper);
    const short ink = paper == COLOR_BLUE ? COLOR_WHITE : color_number(pen.ink); /* it is dark */
    const size_t known = screen.pairs.keys.len;
    const uint32_t index = key_set_add(&screen.pairs, key_of_pair((uint16_t)ink, (uint16_t)paper));
    if ((int)index + 1 >= screen.pair_limit)
        return 0;
    if (index == known)
        curses.init_pair((short)(index + 1), ink, paper);
    return (short)(index + 1);
}

static void use_pen(struct pen pen)
{
    const unsigned style = pen.style | (screen.colors ? 0 : pen.colorless_style);
    const attr_t attributes = (style & PEN_BOLD ? A_BOLD : 0) | (style & PEN_DIM ? A_DIM : 0) |
                              (style & PEN_REVERSE ? A_REVERSE : 0) |
                              (style & PEN_UNDERLINE ? A_UNDERLINE : 0);
    curses.wattr_set(screen.window, attributes, pair_of(pen), NULL);
}

/* How one character of a text is shown. */
struct glyphs {
    wchar_t characters[8];
    int count, width;
    size_t bytes; /* that it takes in the text */
};

static struct glyphs first_glyphs(struct str text, int column)
{
    struct glyphs g = {.bytes = MAX(utf8_sequence_length(text), 1)};
    const struct str character = str_take(text, g.bytes);
    if (*text.ptr == '\t') {
        g.count = g.width = TAB_WIDTH - column % TAB_WIDTH;
        wmemset(g.characters, L' ', (size_t)g.count);
    } else if (printable_length(character) < g.bytes) {
        AUTO_OUT struct out spelled = {0};
        out_text(&spelled, character);
        for (; (size_t)g.count < MIN(spelled.len, COUNT_OF(g.characters)); g.count++)
            g.characters[g.count] = (unsigned char)spelled.data[g.count];
        g.width = g.count;
    } else {
        const bool known = (screen.is_utf8 || g.bytes == 1) &&
                           mbrtowc(g.characters, text.ptr, g.bytes, &(mbstate_t){0}) == g.bytes &&
                           wcwidth(*g.characters) >= 0;
        *g.characters = known ? *g.characters : L'?';
        g.count = 1;
        g.width = wcwidth(*g.characters);
    }
    return g;
}

int screen_width(struct str text)
{
    enum { WIDER_THAN_ANY_SCREEN = 1 << 16 };
    int width = 0;
    while (text.len && width < WIDER_THAN_ANY_SCREEN) {
        const struct glyphs g = first_glyphs(text, width);
        width += g.width;
        text = str_drop(text, g.bytes);
    }
    return width;
}

int screen_put(int row, int column, int room, struct pen pen, struct str *text)
{
    AUTO_VEC VEC(wchar_t) line = {0};
    int used = 0;
    while (text->len) {
        const struct glyphs g = first_glyphs(*text, used);
        if (used + g.width > room)
            break;
        /* A combining mark at the start would change the cell before it. */
        for (int i = 0; i < g.count && (used || g.width); i++)
            vec_push(&line, g.characters[i]);
        used += g.width;
        *text = str_drop(*text, g.bytes);
    }
    use_pen(pen);
    if (line.len)
        curses.mvwaddnwstr(screen.window, row, column, line.items, (int)line.len);
    return used;
}

void screen_fill(int row, int column, int width, struct pen pen)
{
    AUTO_OUT struct out spaces = {0};
    out_repeat(&spaces, ' ', (size_t)MAX(width, 0));
    struct str text = out_contents(&spaces);
    screen_put(row, column, width, pen, &text);
}

static void follow_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
        curses.resize_term(size.ws_row, size.ws_col);
        curses.wresize(screen.window, size.ws_row, size.ws_col);
    }
    curses.clearok(screen.window, TRUE);
}

static struct gesture mouse_event(void)
{
    MEVENT mouse;
    if (curses.getmouse(&mouse) != OK)
        return (struct gesture){.key = PRESS_NOTHING};
    const uint32_t key = mouse.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
                         : mouse.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
                         : mouse.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                                          : PRESS_NOTHING;
    return (struct gesture){key, mouse.y, mouse.x};
}

static struct gesture event_of(wint_t code, bool is_function_key)
{
    static const struct {
        wint_t code;
        bool is_function_key;
        uint32_t key;
    } keys[] = {
        {KEY_UP, true, PRESS_UP},         {KEY_DOWN, true, PRESS_DOWN},
        {KEY_LEFT, true, PRESS_LEFT},     {KEY_RIGHT, true, PRESS_RIGHT},
        {KEY_PPAGE, true, PRESS_PAGE_UP}, {KEY_NPAGE, true, PRESS_PAGE_DOWN},
        {KEY_HOME, true, PRESS_HOME},     {KEY_END, true, PRESS_END},
        {KEY_ENTER, true, PRESS_ENTER},   {KEY_BACKSPACE, true, PRESS_BACKSPACE},
        {'\n', false, PRESS_ENTER},       {'\r', false, PRESS_ENTER},
        {'\b', false, PRESS_BACKSPACE},   {0x7f, false, PRESS_BACKSPACE},
    };
    if (is_function_key && code == KEY_MOUSE)
        return mouse_event();
    if (!is_function_key && code == '\f') /* Ctrl-L */
        follow_size();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].code == code && keys[i].is_function_key == is_function_key)
            return (struct gesture){.key = keys[i].key};
    return (struct gesture){.key = is_function_key ? PRESS_NOTHING : (uint32_t)code};
}

/* Reads the rest of a sequence that began with "ESC [" or "ESC O". Modifiers are ignored. */
static uint32_t key_of_sequence(void)
{
    static const struct {
        const char *name;
        uint32_t key;
    } keys[] = {
        {"A", PRESS_UP},    {"B", PRESS_DOWN}, {"C", PRESS_RIGHT},    {"D", PRESS_LEFT},
        {"H", PRESS_HOME},  {"F", PRESS_END},  {"1~", PRESS_HOME},    {"4~", PRESS_END},
        {"7~", PRESS_HOME}, {"8~", PRESS_END}, {"5~", PRESS_PAGE_UP}, {"6~", PRESS_PAGE_DOWN},
    };
    AUTO_OUT struct out text = {0};
    wint_t code = ' ';
    while (code >= ' ' && code < '@' && curses.wget_wch(screen.window, &code) == OK)
        out_char(&text, (char)code);
    const struct str sequence = out_contents(&text);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct str name = str_of(keys[i].name);
        if (name.len == 1 ? str_ends_with(sequence, name) : str_equal(sequence, name))
            return keys[i].key;
    }
    return PRESS_NOTHING;
}

/*
 * Terminals send keys that their entry in terminfo lacks, above all through SSH and multiplexers.
 * Each letter of such a sequence would act as a command: End, as "ESC [ F", would focus.
 */
static uint32_t key_after_escape(void)
{
    wint_t code;
    const int result = curses.wget_wch(screen.window, &code);
    if (result == OK && (code == '[' || code == 'O'))
        return key_of_sequence();
    if (result == OK)
        curses.unget_wch((wchar_t)code);
    else if (result == KEY_CODE_YES)
        curses.ungetch((int)code);
    return PRESS_ESCAPE;
}

static bool terminal_is_gone(void)
{
    return !isatty(fileno(screen.keys)); /* after a hang-up it answers no request */
}

struct gesture screen_take_event(void)
{
    wint_t code;
    const int result = curses.wget_wch(screen.window, &code);
    if (screen_is_ending() || (result == ERR && terminal_is_gone()))
        return (struct gesture){.key = PRESS_QUIT};
    const bool suspended = signal_take(SIGNAL_SUSPEND);
    if (suspended) {
        curses.endwin();
        signals_suspend();
        screen_show(); /* which takes the terminal back */
    }
    if (signal_take(SIGNAL_RESIZE) || suspended)
        follow_size();
    if (result == OK && code == PRESS_ESCAPE)
        return (struct gesture){.key = key_after_escape()};
    return result == ERR ? (struct gesture){.key = PRESS_NOTHING}
                         : event_of(code, result == KEY_CODE_YES);
}

void screen_wait(int fd)
{
    signals_wait(fileno(screen.keys), fd, -1);
}

bool screen_has_event(void)
{
    return signals_wait(fileno(screen.keys), -1, 0);
}

bool screen_is_ending(void)
{
    return signal_is_pending(SIGNAL_END);
}
