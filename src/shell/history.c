#include "shell/history.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell/readline.h"
#include "shell/syntax.h"
#include "util/task.h"
#include "util/url.h"

#define READLINE_SYMBOLS(F)                                                                        \
    F(add_history)                                                                                 \
    F(append_history)                                                                              \
    F(history_base)                                                                                \
    F(history_get)                                                                                 \
    F(history_length)                                                                              \
    F(history_truncate_file)                                                                       \
    F(read_history)                                                                                \
    F(using_history)
READLINE(READLINE_SYMBOLS);

enum { MAX_SAVED_LINES = 2000 };

static char *history_path(void)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && state[0] == '/')
        return mem_printf("%s/cprof/history", state);
    return home && home[0] ? mem_printf("%s/.local/state/cprof/history", home) : NULL;
}

static bool create_private(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    const int fd = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0) {
        tell("the history will not be saved: %s: %s", path, strerror(errno));
        return false;
    }
    /* A link to /dev/null is the customary way to have no history. */
    struct stat status;
    const bool usable = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && fchmod(fd, 0600) == 0;
    close(fd);
    return usable;
}

bool history_open(char **path, struct error *err)
{
    if (!rl_load(err))
        return false;
    rl.using_history();
    *path = history_path();
    if (*path && create_private(*path)) {
        rl.history_truncate_file(*path, MAX_SAVED_LINES);
        rl.read_history(*path);
    } else {
        free(*path);
        *path = NULL;
    }
    return true;
}

static bool has_secret(struct str text)
{
    while (text.len && strchr("'\"", text.ptr[0]))
        text = str_drop(text, 1);
    AUTO_FREE char *name = str_dup(text), *shown = url_shown(name);
    return strcmp(name, shown) != 0;
}

/* This goes by words and not by the grammar, so that a mistyped command gives nothing away. */
static bool names_secret_url(struct str line)
{
    for (struct str word, name, value; next_word(&line, &word);)
        if (has_secret(word) || (str_cut(word, '=', &name, &value) && has_secret(value)))
            return true;
    return false;
}

void history_record(const char *path, struct str line)
{
    const HIST_ENTRY *last = rl.history_get(*rl.history_base + *rl.history_length - 1);
    AUTO_FREE char *text = str_dup(str_trim(line));
    if (!*text || (last && strcmp(last->line, text) == 0))
        return;
    rl.add_history(text);
    if (path && line.ptr[0] != ' ' && !names_secret_url(line))
        rl.append_history(1, path);
}
