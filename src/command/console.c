#include "command/console.h"

#include <stdio.h>
#include <unistd.h>

#include "util/text.h"

void console_show(enum message_kind kind, const char *text)
{
    static bool progress_visible; /* tasks show one message at a time */
    if (kind == MESSAGE_PROGRESS && !isatty(STDERR_FILENO))
        return;
    AUTO_OUT struct out line = {0};
    out_puts(&line, progress_visible ? "\r\033[K" : "");
    out_puts(&line, kind == MESSAGE_NOTE ? "cprof: " : "");
    out_text(&line, str_of(text));
    out_puts(&line, kind == MESSAGE_NOTE ? "\n" : "");
    progress_visible = kind == MESSAGE_PROGRESS && *text;
    fwrite(line.data, 1, line.len, stderr);
}
