#include "cli/repeat.h"

#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "load/watch.h"
#include "shell/interrupt.h"
#include "util/task.h"
#include "util/text.h"

enum { DEFAULT_ROWS = 24 };

struct repeater {
    const struct arguments *args;
    struct out out;
    bool redraws; /* the reports replace each other on a terminal */
    bool has_drawn;
    struct out shown;   /* the last of them, which stays while rounds fail */
    string_list warned; /* what the last round warned of, which a pipe is not told again */
    int64_t reports;
    enum exit_status status;
};

static void draw_heading(const struct repeater *r, const struct round *round, struct out *page)
{
    const int64_t rounds = r->args->options.load.rounds;
    const time_t now = time(NULL);
    struct tm local;
    char clock[16] = "";
    strftime(clock, sizeof clock, "%H:%M:%S", localtime_r(&now, &local));
    out_style_begin(page, STYLE_DIM);
    out_printf(page, "Round %jd", (intmax_t)round->number);
    if (rounds)
        out_printf(page, " of %jd", (intmax_t)rounds);
    out_printf(page, " at %s%s", clock, round->is_last ? "" : "; Ctrl-C stops");
    out_style_end(page, STYLE_DIM);
    out_char(page, '\n');
}

/* Overwrites the screen line by line, which does not flicker. What does not fit is cut off. */
static void redraw(struct repeater *r, const struct round *round, const string_list *notes)
{
    AUTO_OUT struct out page = {.color = r->out.color};
    draw_heading(r, round, &page);
    vec_for_each (note, notes) {
        out_puts(&page, "cprof: ");
        out_text(&page, str_of(*note));
        out_char(&page, '\n');
    }
    out_str(&page, out_contents(&r->shown));

    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    const unsigned height = size.ws_row ? size.ws_row : DEFAULT_ROWS;
    out_puts(&r->out, r->has_drawn ? "\033[H\033[?7l" : "\033[H\033[2J\033[?7l");
    r->has_drawn = true;
    struct str rest = out_contents(&page), line;
    for (unsigned row = 1; row < height && rest.len && str_next_field(&rest, '\n', &line); row++) {
        out_puts(&r->out, "\033[K");
        out_str(&r->out, line);
        out_char(&r->out, '\n');
    }
    out_puts(&r->out, "\033[J\033[?7h");
}

static bool write_round(struct repeater *r, const struct round *round, struct error *err)
{
    const struct arguments *args = r->args;
    struct request request = {args->report, args->report_argument, &round->data, &args->options};
    AUTO_OUT struct out text = {0};
    report_init_stdout(&text, &args->options); /* the terminal may have a new width */
    text.streaming = false;
    if (!report_deliver(&request, r->redraws ? &text : &r->out, err))
        return false;
    /* Markdown would take the next round's first line for a row of this one's table. */
    if (args->options.format == FORMAT_MARKDOWN && !args->options.output)
        out_char(&r->out, '\n');
    warnings_repeat(&round->data.subject.warnings, NULL);
    warnings_repeat(&round->data.base.warnings, NULL);
    out_clear(&r->shown);
    out_str(&r->shown, out_contents(&text));
    r->status = request.status;
    r->reports++;
    return true;
}

/* A first report that fails ends the watch, since it is the command that is wrong. */
static bool show_round(struct repeater *r, struct round *round, struct error *err)
{
    struct task task = {.is_cancelled = interrupt_has_come};
    progress_clear();
    task_enter(&task);
    const bool ok = round->ok && write_round(r, round, &round->error);
    if (!ok)
        warning("round %jd: %s", (intmax_t)round->number, round->error.message);
    task_leave(&task);
    const bool is_fatal = !ok && round->ok && !r->reports;
    if (r->redraws && !is_fatal && !interrupted)
        redraw(r, round, &task.warnings);
    else if (!is_fatal && !interrupted)
        vec_for_each (text, &task.warnings)
            if (!string_list_has(&r->warned, *text))
                warning("%s", *text);
    string_list_deinit(&r->warned);
    r->warned = task.warnings;
    if (is_fatal)
        *err = round->error;
    return !is_fatal && (out_flush(&r->out, err) || fail_within(err, "standard output"));
}

static bool show_rounds(struct repeater *r, struct watch *watch, struct error *err)
{
    /* A write that failed without an error means that the reader has left. */
    for (bool is_last = false; !is_last && !interrupted && !r->out.write_errno;) {
        if (!interrupt_wait(watch_descriptor(watch), NULL))
            continue;
        AUTO_ROUND struct round *round = watch_take(watch);
        if (round && !show_round(r, round, err))
            return false;
        is_last = round && round->is_last;
    }
    return r->reports || fail(err, interrupted ? "interrupted" : "no round could be loaded");
}

bool repeat_report(const struct arguments *args, struct load_plan plan, enum exit_status *status,
                   struct error *err)
{
    AUTO_WATCH struct watch *watch = watch_start(plan, err);
    if (!watch)
        return false;
    struct repeater r = {args};
    report_init_stdout(&r.out, &args->options);
    r.redraws = r.out.columns && !args->options.output && args->options.format == FORMAT_TEXT &&
                !str_is(str_of(getenv("TERM")), "dumb");
    interrupt_catch();
    progress_show("Loading the first round");
    const bool ok = show_rounds(&r, watch, err);
    *status = r.status;
    out_deinit(&r.out);
    out_deinit(&r.shown);
    string_list_deinit(&r.warned);
    return ok;
}
