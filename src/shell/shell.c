#include "shell/shell.h"

#include <errno.h>
#include <unistd.h>

#include "command/console.h"
#include "shell/about.h"
#include "shell/history.h"
#include "shell/interrupt.h"
#include "shell/prompt.h"
#include "util/os/infile.h"
#include "util/task.h"

enum { MAX_LINE_LENGTH = 1 << 20 };

enum outcome { SUCCEEDED, FAILED, QUIT };

static enum outcome run_line(struct session *session, struct str line)
{
    AUTO_STATEMENT struct statement statement;
    struct error err;
    if (statement_parse(&statement, line, &session->data->profile, &err) &&
        session_execute(session, &statement, &err))
        return statement.type == STATEMENT_QUIT ? QUIT : SUCCEEDED;
    if (err.message[0])
        tell("%s", err.message);
    return FAILED;
}

static enum exit_status run_prompt(struct session *session, FILE *terminal)
{
    AUTO_FREE char *history = NULL;
    struct error err;
    if (!prompt_init(terminal, &session->data->profile, &err) || !history_open(&history, &err)) {
        tell("%s", err.message);
        return EXIT_ERROR;
    }
    for (;;) {
        AUTO_FREE char *text = prompt_read();
        if (!text)
            return EXIT_DONE;
        for (struct str rest = str_of(text), line;
             !interrupted && str_next_field(&rest, '\n', &line);) {
            if (run_line(session, line) == QUIT)
                return EXIT_DONE;
            history_record(history, line);
        }
    }
}

/* False at the end of the script. A line over the limit is cut just past it. */
static bool read_line(FILE *script, struct out *line)
{
    out_clear(line);
    int c = 0;
    while (line->len <= MAX_LINE_LENGTH && (c = getc(script)) != EOF && c != '\n' && c != '\r')
        out_char(line, (char)c);
    return c != EOF || line->len;
}

static enum exit_status run_script(struct session *session, FILE *script)
{
    AUTO_OUT struct out buffer = {0};
    bool failed = false;
    for (enum outcome outcome = SUCCEEDED; outcome != QUIT && read_line(script, &buffer);) {
        struct str line = out_contents(&buffer);
        if (line.len > MAX_LINE_LENGTH || memchr(line.ptr, '\0', line.len)) {
            tell("standard input is not a list of commands: it has %s",
                 line.len > MAX_LINE_LENGTH ? "a line over 1 MB" : "NUL bytes, as UTF-16 does");
            return EXIT_ERROR;
        }
        str_consume(&line, STR("\xef\xbb\xbf"));
        outcome = run_line(session, line);
        failed |= outcome == FAILED;
    }
    if (ferror(script))
        tell("cannot read commands from standard input: %s", strerror(errno));
    return failed || ferror(script) ? EXIT_ERROR : session->status;
}

static void greet(const struct session *session)
{
    AUTO_OUT struct out greeting = {0};
    about_greeting(session, &greeting);
    fputs(out_contents(&greeting).ptr, stderr);
}

enum exit_status shell_run(struct dataset *data, const struct options *options)
{
    FILE *input = infile_took_stdin() ? fopen("/dev/tty", "re") : stdin;
    if (!input) {
        tell("standard input held the profile, and there is no terminal to take commands from; "
             "ask for a report, such as -top");
        return EXIT_ERROR;
    }
    struct session session = {data, .attended = isatty(fileno(input))};
    options_init_copy(&session.options, options);
    session.options.compact_labels = true;
    /* Were SIGCHLD ignored, as a parent may leave it, no job's status could be had. */
    signal(SIGCHLD, SIG_DFL);
    struct task task = {console_show, .is_cancelled = interrupt_has_come};
    task_enter(&task);
    greet(&session);
    const enum exit_status status = (session.attended ? run_prompt : run_script)(&session, input);
    task_leave(&task);
    options_deinit(&session.options);
    if (input != stdin)
        fclose(input);
    return status;
}
