/* What `?` shows. */
#include "tui/explorer.h"

static const struct {
    const char *keys, *meaning;
} entries[] = {
    {"1 2 3", "Flame graph, Top, Source"},
    {"arrows hjkl", "Move; left and right change the list in Top and Source"},
    {"Enter", "Zoom in, go to a caller or callee, or open the source"},
    {"Escape", "End the search, or go back"},
    {"/", "Search, by text or regular expression"},
    {"n N", "Next and previous match; in Source, line with cost"},
    {"F I H", "Focus on the selection, ignore it, hide it"},
    {"f", "Type a filter or option: tagfocus=route=/cart"},
    {"u", "Undo the last change of a filter or option"},
    {"t", "Next sample type"},
    {"g", "Next granularity: functions, lines, files..."},
    {"o", "Charge libraries to the program's own code, or not"},
    {"i", "Invert the flame graph"},
    {"c", "Sort Top by cum or by flat"},
    {"Space", "Under -watch, freeze the picture or let it go on"},
    {"mouse", "A click selects, a second opens; the wheel scrolls"},
    {"?", "This list; any key closes it"},
    {"q", "Leave, and print the command line for this view"},
};

void draw_help(struct area area)
{
    enum { KEYS_WIDTH = 13, WIDTH = 72 };
    const int margin = MAX(area.width - WIDTH, 0) / 2;
    area.column += margin;
    area.width -= margin;
    take_top(&area, MAX(area.height - (int)COUNT_OF(entries), 0) / 3);
    for (int i = 0; i < MIN((int)COUNT_OF(entries), area.height); i++) {
        struct line_pen line = line_of(area, i);
        put_format(&line, BOLD_PEN, "%*s  ", KEYS_WIDTH, entries[i].keys);
        put_text(&line, PLAIN_PEN, str_of(entries[i].meaning));
    }
}
