#include "shell/about.h"

#include "command/help.h"
#include "report/writers.h"
#include "util/task.h"
#include "util/url.h"

enum { NAME_WIDTH = 25, VALUE_WIDTH = 20 };

static void write_sample_types(const struct profile *profile, const char *separator,
                               struct out *out)
{
    vec_for_each (column, &profile->columns) {
        out_puts(out, column == profile->columns.items ? "" : separator);
        out_text(out, profile_string(profile, column->type));
    }
}

void about_greeting(const struct session *session, struct out *out)
{
    const struct options *options = &session->options;
    const struct profile *profile = &session->data->profile;
    AUTO_REPORT struct report report = {session->data, options, .out = out};
    struct error err;
    if (report_open_view(&report, &err)) {
        legend_profile(&report, out);
        if (!report.view.total && profile->columns.len > 1) {
            out_puts(out, "This sample type has no samples. To see another, enter its name: ");
            write_sample_types(profile, ", ", out);
            out_char(out, '\n');
        }
    } else {
        tell("%s", err.message);
    }
    out_puts(out, "Entering interactive mode (type \"help\" for commands, \"o\" for options)\n");
}

static void hide_secrets(string_list *sources)
{
    vec_for_each (source, sources) {
        AUTO_FREE char *given = *source;
        *source = url_shown(given);
    }
}

static void write_option(const struct session *session, const struct option *option,
                         struct out *out)
{
    const struct profile *profile = &session->data->profile;
    AUTO_OUT struct out value = {0}, choices = {0};
    struct error err;
    uint32_t column;
    if (option->means == MEANS_SAMPLE_TYPE &&
        column_choose(profile, session->options.query.sample_index, &column, &err)) {
        out_str(&value, column_type(profile, column));
        write_sample_types(profile, " | ", &choices);
    } else {
        AUTO_OPTIONS struct options shown;
        options_init_copy(&shown, &session->options);
        hide_secrets(&shown.load.base);
        hide_secrets(&shown.load.diff_base);
        option_format(&shown, option, &value);
    }
    if (!value.len)
        out_puts(&value, option->choices ? UNNAMED_CHOICE : "\"\"");
    for_each_choice (choice, option)
        out_printf(&choices, "%s%s", choices.len ? " | " : "", choice->name);

    out_printf(out, "  %-*s = ", NAME_WIDTH, option->name);
    out_text(out, out_contents(&value));
    if (choices.len) {
        out_pad(out, text_width(out_contents(&value)), VALUE_WIDTH);
        out_printf(out, " //: [%s]", out_contents(&choices).ptr);
    }
    out_char(out, '\n');
}

static int compare_options(const void *a, const void *b, void *context)
{
    (void)context;
    return strcmp(option_table[*(const uint32_t *)a].name, option_table[*(const uint32_t *)b].name);
}

void about_options(const struct session *session, struct out *out)
{
    AUTO_VEC index_vec order = {0};
    for_each_option (option)
        if (!option->at_start)
            vec_push(&order, (uint32_t)(option - option_table));
    vec_sort(&order, compare_options, NULL);
    vec_for_each (index, &order)
        write_option(session, &option_table[*index], out);
}

static void write_builtin(const struct builtin *builtin, struct out *out)
{
    AUTO_FREE char *usage = mem_printf("%s %s", builtin->name, str_of(builtin->argument).ptr);
    help_line(out, usage, builtin->help);
}

static void write_report_words(const struct report_kind *kind, struct out *out)
{
    const struct option *keep = report_filter(kind, false), *drop = report_filter(kind, true);
    AUTO_FREE char *negated = mem_printf("-%s", drop->value);
    help_line(out, "N", option_find(STR("nodecount"))->help);
    help_line(out, keep->value, keep->help);
    help_line(out, negated, drop->help);
    help_line(out, "-OPTION[=VALUE]", "Set an option for this command only: -cum, -unit=ms");
    help_line(out, "> FILE", "Write the report to a file");
    help_line(out, "| COMMAND", "Pipe the report to a command");
}

static void write_overview(const struct session *session, struct out *out)
{
    out_puts(out, "Enter a report, such as 'top 20 -cum' or 'list main'. Tab completes names.\n"
                  "After a report, in any order:\n");
    write_report_words(report_find(STR("top")), out);
    out_puts(out, "\nOther commands:\n");
    help_line(out, "OPTION=VALUE", "Set an option; an empty value clears a filter or a base");
    help_line(out, "OPTION", "Turn an option on: cum, lines");
    help_line(out, ":", "Clear focus, ignore, hide, tagfocus and tagignore");
    AUTO_OUT struct out types = {0};
    out_puts(&types, "Show a sample type: ");
    write_sample_types(&session->data->profile, ", ", &types);
    help_line(out, "TYPE", out_contents(&types).ptr);
    help_line(out, "mean_TYPE, total_TYPE", "The same, and turn mean on or off");
    for (const struct builtin *builtin = builtin_table; builtin->name; builtin++)
        if (builtin->help)
            write_builtin(builtin, out);
    out_char(out, '\n');
    help_tables(out, HELP_SHELL);
}

bool about_help(const struct session *session, const char *topic, struct out *out,
                struct error *err)
{
    const struct profile *profile = &session->data->profile;
    struct str name = str_of(topic), count;
    str_consume(&name, STR("-"));
    const struct report_kind *kind = command_report(name, &count);
    const struct builtin *builtin = builtin_find(name);
    const struct option *option =
        option_find(profile_find_column(profile, name) == NO_INDEX ? name : STR("sample_index"));
    if (!topic || str_is(name, ":")) {
        write_overview(session, out);
    } else if (kind) {
        help_report(out, kind, HELP_SHELL);
        out_puts(out, "After it, in any order:\n");
        write_report_words(kind, out);
    } else if (builtin) {
        while (!builtin->help)
            builtin--;
        write_builtin(builtin, out);
    } else if (option) {
        help_option(out, option, option->at_start ? HELP_FLAGS : HELP_SHELL);
        out_puts(out, option->at_start ? "Only a flag can set it. Now:\n" : "Now:\n");
        write_option(session, option, out);
    } else {
        return unknown_name(name, profile, err);
    }
    return true;
}
