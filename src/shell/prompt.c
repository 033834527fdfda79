#include "shell/prompt.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

#include "shell/complete.h"
#include "shell/interrupt.h"
#include "shell/readline.h"

#define READLINE_SYMBOLS(F)                                                                        \
    F(readline)                                                                                    \
    F(rl_attempted_completion_function)                                                            \
    F(rl_attempted_completion_over)                                                                \
    F(rl_change_environment)                                                                       \
    F(rl_check_signals)                                                                            \
    F(rl_completion_suppress_append)                                                               \
    F(rl_completion_type)                                                                          \
    F(rl_completion_word_break_hook)                                                               \
    F(rl_forced_update_display)                                                                    \
    F(rl_getc_function)                                                                            \
    F(rl_ignore_completion_duplicates)                                                             \
    F(rl_instream)                                                                                 \
    F(rl_line_buffer)                                                                              \
    F(rl_outstream)                                                                                \
    F(rl_pending_signal)                                                                           \
    F(rl_point)                                                                                    \
    F(rl_readline_name)                                                                            \
    F(rl_readline_state)                                                                           \
    F(rl_sort_completion_matches)                                                                  \
    F(rl_variable_bind)                                                                            \
    F(rl_variable_value)
READLINE(READLINE_SYMBOLS);

static const struct profile *completed_profile;
static struct completion completion;

/* Readline asks which characters end a word before it asks for matches. That depends on the line.
 */
static char *find_word_break(void)
{
    static char breaks[2];
    completion_deinit(&completion);
    /* menu-complete and insert-completions put the candidates themselves into the line. */
    const bool only_shown = *rl.rl_completion_type != '%' && *rl.rl_completion_type != '*';
    completion_init(&completion, (struct str){*rl.rl_line_buffer, (size_t)*rl.rl_point},
                    completed_profile, only_shown);
    breaks[0] = completion.start ? (*rl.rl_line_buffer)[completion.start - 1] : ' ';
    return breaks;
}

/* Readline frees the result: the replacement, and then the candidates if there are several. */
static char **find_matches(const char *text, int start, int end)
{
    (void)text, (void)start, (void)end;
    *rl.rl_attempted_completion_over = !completion.is_file;
    /* Ours are in order already, and readline is slow to find that out for 100,000 names. */
    *rl.rl_sort_completion_matches = *rl.rl_ignore_completion_duplicates = completion.is_file;
    if (!completion.common)
        return NULL;
    *rl.rl_completion_suppress_append = !completion.is_whole;
    string_list matches = {0};
    string_list_add(&matches, completion.common);
    if (completion.candidates.len > 1) {
        vec_append(&matches, completion.candidates.items, completion.candidates.len);
        completion.candidates.len = 0;
    }
    vec_push(&matches, NULL);
    return matches.items;
}

static bool is_reading_command(void)
{
    return *rl.rl_readline_state & RL_STATE_READCMD;
}

/* Never waits, because Ctrl-C discards the keys that were there a moment ago. */
static bool take_key(int fd, int *key)
{
    const int flags = fcntl(fd, F_GETFL);
    fcntl(fd, F_SETFL, flags | O_NONBLOCK);
    unsigned char byte;
    const ssize_t size = read(fd, &byte, 1);
    const bool none_yet = size < 0 && (errno == EAGAIN || errno == EINTR);
    fcntl(fd, F_SETFL, flags);
    *key = size == 1 ? byte : size < 0 && is_reading_command() ? READERR : EOF;
    return !none_yet;
}

/*
 * Ctrl-C becomes the keys that back out of a search or a question and then end the line. Unlike the
 * usual longjmp(), that lets readline put its own state in order.
 */
static int read_key(FILE *terminal)
{
    const int fd = fileno(terminal);
    int key;
    while (!interrupt_wait(fd, rl.rl_pending_signal) || !take_key(fd, &key)) {
        const bool suspending = rl.rl_pending_signal() == SIGTSTP;
        rl.rl_check_signals();
        if (suspending)
            rl.rl_forced_update_display(); /* after fg */
        if (interrupted)
            return is_reading_command() ? NEWLINE : ABORT_CHAR;
    }
    return key;
}

/* Readline needs the user's locale to edit UTF-8, and everything else needs the C locale. */
static void use_users_locale(bool wanted)
{
    setlocale(LC_CTYPE, wanted ? "" : "C");
}

bool prompt_init(FILE *terminal, const struct profile *profile, struct error *err)
{
    if (!rl_load(err))
        return false;
    completed_profile = profile;
    *rl.rl_readline_name = "cprof";
    *rl.rl_instream = terminal;
    *rl.rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
    *rl.rl_change_environment = false;
    *rl.rl_getc_function = read_key;
    *rl.rl_completion_word_break_hook = find_word_break;
    *rl.rl_attempted_completion_function = find_matches;
    /* A default: .inputrc is read later. */
    rl.rl_variable_bind("show-all-if-unmodified", "on");
    interrupt_catch();
    return true;
}

char *prompt_read(void)
{
    interrupted = false;
    use_users_locale(true);
    char *text = rl.readline("(pprof) ");
    use_users_locale(false);
    completion_deinit(&completion);
    if (text && interrupted)
        text[0] = '\0';
    /* Readline ends the line after Ctrl-D only when it has bracketed paste to turn off. */
    if (!text && !str_is(str_of(rl.rl_variable_value("enable-bracketed-paste")), "on"))
        fputc('\n', *rl.rl_outstream);
    fflush(*rl.rl_outstream);
    interrupted = false;
    return text;
}
