#include "shell/session.h"

#include <stdio.h>
#include <unistd.h>

#include "shell/about.h"
#include "shell/job.h"
#include "shell/readline.h"
#include "tui/tui.h"
#include "util/os/outfile.h"
#include "util/task.h"

#define READLINE_SYMBOLS(F) F(tilde_expand)
READLINE(READLINE_SYMBOLS);

#define SETS(setting, field) ((setting)->option->offset == offsetof(struct options, field))

static bool sets_base(const struct setting *setting)
{
    return SETS(setting, load.base) || SETS(setting, load.diff_base);
}

/* Whether the statement asks for another difference than the one that is loaded. */
static bool needs_rebase(const struct session *session, const struct statement *statement)
{
    vec_for_each (setting, &statement->settings)
        if (sets_base(setting) || (SETS(setting, load.normalize) && session->data->base.runs.len))
            return true;
    return false;
}

/* A list's first setting in a statement replaces it, and the others add to it. */
static bool apply_setting(struct options *options, const struct setting *setting, bool first,
                          struct error *err)
{
    const struct option *option = setting->option;
    if (option->type == OPTION_SWITCHES && strcmp(setting->value, UNNAMED_CHOICE) == 0) {
        for_each_choice (choice, option)
            if (*choice->name && !option_set(options, option, str_of(choice->name), "false", err))
                return false;
        return true;
    }
    if (sets_base(setting) && strcmp(setting->value, "-") == 0)
        return fail(err, "%s: standard input holds the commands", option->name);
    if (sets_base(setting) && first) {
        string_list_deinit(&options->load.base);
        string_list_deinit(&options->load.diff_base);
    }
    const bool has_tilde = option_is_path(option) && strchr(setting->value, '~');
    if (has_tilde && !rl_load(err))
        return false;
    AUTO_FREE char *value = (has_tilde ? rl.tilde_expand : mem_strdup)(setting->value);
    return (first ? option_set : option_add)(options, option, str_of(setting->name), value, err);
}

static bool apply_settings(struct options *options, const struct statement *statement,
                           struct error *err)
{
    AUTO_FREE bool *seen = mem_zeroed(option_count, sizeof *seen);
    vec_for_each (setting, &statement->settings) {
        const size_t index = (size_t)(setting->option - option_table);
        if (!apply_setting(options, setting, !seen[index], err))
            return false;
        seen[index] = true;
    }
    return true;
}

/*
 * A person hears of a bad filter or unit at once. A script hears from each report that follows, as
 * in pprof, so that it never gets an unfiltered report in place of the one that it asked for.
 */
static bool check_setting(const struct session *session, const struct options *options,
                          const struct setting *setting, struct error *err)
{
    const struct profile *profile = &session->data->profile;
    uint32_t column;
    if (SETS(setting, query.sample_index))
        return column_choose(profile, options->query.sample_index, &column, err);
    const bool is_filter = option_is_filter(setting->option);
    if (!session->attended || !*setting->value || !(is_filter || SETS(setting, query.unit)))
        return true;
    AUTO_VIEW struct view view;
    struct notation notation;
    return view_init(&view, profile, &options->query, err) &&
           (is_filter || report_notation(&view, options, &notation, err));
}

static bool keep_settings(struct session *session, const struct statement *statement,
                          struct options *options, struct error *err)
{
    vec_for_each (setting, &statement->settings)
        if (!check_setting(session, options, setting, err))
            return false;
    if (needs_rebase(session, statement) && !dataset_rebase(session->data, &options->load, err))
        return false;
    const struct options previous = session->options;
    session->options = *options;
    *options = previous;
    return true;
}

struct order {
    const struct session *session;
    const struct statement *statement;
    const struct options *options;
};

static enum exit_status write_report(const void *context, struct out *out, struct error *err)
{
    const struct order *order = context;
    const struct statement *statement = order->statement;
    struct dataset *data = order->session->data;
    if (needs_rebase(order->session, statement) &&
        !dataset_rebase(data, &order->options->load, err))
        return EXIT_ERROR;
    struct request request = {statement->report, statement->argument, data, order->options,
                              .interactive = !statement->pipe};
    if (!report_deliver(&request, out, err))
        return EXIT_ERROR;
    return request.status;
}

static bool describe(const struct order *order, struct out *out, struct error *err)
{
    if (order->statement->type == STATEMENT_HELP)
        return about_help(order->session, order->statement->argument, out, err);
    about_options(order->session, out);
    return true;
}

static enum exit_status write_description(const void *context, struct out *out, struct error *err)
{
    const struct order *order = context;
    const char *path = order->options->output;
    if (!path || strcmp(path, "-") == 0)
        return describe(order, out, err) && out_flush(out, err) ? EXIT_DONE : EXIT_ERROR;
    const struct request request = {.data = order->session->data, .options = order->options};
    if (!output_spares_inputs(&request, path, err))
        return EXIT_ERROR;
    CLEANUP(outfile_deinit) struct outfile file;
    if (outfile_open(&file, path, err) && describe(order, &file.out, err) &&
        outfile_commit(&file, err))
        return EXIT_DONE;
    error_prefix(err, "%s", path);
    return EXIT_ERROR;
}

static bool produce_output(struct session *session, const struct statement *statement,
                           struct options *options, struct error *err)
{
    const struct report_kind *kind = statement->report;
    if (kind && kind->shell_rows && options->nodecount == -1)
        options->nodecount = kind->shell_rows;

    AUTO_OUT struct out out;
    report_init_stdout(&out, options);
    if (statement->pipe || (!kind && !session->attended)) {
        /* As in pprof, a script's standard output holds nothing but reports. */
        out_init_fd(&out, statement->pipe ? STDOUT_FILENO : STDERR_FILENO);
        out.color = options->color == COLOR_ALWAYS;
    }
    const struct order order = {session, statement, options};
    const struct job job = {kind ? write_report : write_description, &order, statement->pipe,
                            session->attended, .opens_window = kind && kind->viewer};
    /* A base that is given to one command goes away with the child that loaded it. */
    const bool apart = session->attended || statement->pipe || needs_rebase(session, statement);
    const enum exit_status status = apart ? job_run(&job, &out, err) : job.write(&order, &out, err);
    if (status == EXIT_TRIPPED || (status == EXIT_UNSURE && session->status == EXIT_DONE))
        session->status = status;
    return status != EXIT_ERROR;
}

/* The base is the one that the session has now, which need not be the command line's. */
static bool reload(struct session *session, struct error *err)
{
    const struct load_plan first = session->data->plan;
    struct load_plan plan = first;
    plan.options = &session->options.load;
    AUTO_DATASET struct dataset loaded = {0};
    if (!plan_can_repeat(&plan, err) || !dataset_load(&loaded, plan, err) || !task_check(err))
        return fail_within(err, "reload");
    loaded.plan = first;
    const struct dataset previous = *session->data;
    *session->data = loaded;
    loaded = previous;
    if (session->attended)
        tell("reloaded");
    return true;
}

static bool explore(struct session *session, const struct statement *statement, struct error *err)
{
    AUTO_OPTIONS struct options options;
    options_init_copy(&options, &session->options);
    free(options.output);
    options.output = NULL;
    if (!apply_settings(&options, statement, err))
        return false;
    if (statement->pipe || options.output)
        return fail(err, "tui draws on the terminal, so it has nothing to pipe or to save");
    if (needs_rebase(session, statement))
        return fail(err, "tui takes no base of its own; set one first, as in diff_base=OLD");
    return tui_run(session->data, &options, err);
}

bool session_execute(struct session *session, const struct statement *statement, struct error *err)
{
    if (statement->type == STATEMENT_NOTHING || statement->type == STATEMENT_QUIT)
        return true;
    if (statement->type == STATEMENT_TUI)
        return explore(session, statement, err);
    if (statement->type == STATEMENT_RELOAD)
        return statement->argument ? fail(err, "reload takes no argument") : reload(session, err);
    AUTO_OPTIONS struct options options;
    options_init_copy(&options, &session->options);
    if (statement->pipe || (statement->type != STATEMENT_SET && !statement->report)) {
        free(options.output);
        options.output = NULL;
    }
    return apply_settings(&options, statement, err) &&
           (statement->type == STATEMENT_SET ? keep_settings : produce_output)(session, statement,
                                                                               &options, err);
}
