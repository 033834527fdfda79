/* The command that prints what the view shows, for the user to keep. */
#include "tui/explorer.h"
#include "util/shell_word.h"
#include "util/url.h"

/* One that must not be taken for a flag gets "./", as only a file's name can start with a dash. */
static void write_source(struct out *out, const char *source)
{
    AUTO_FREE char *shown = url_shown(source);
    out_puts(out, shown[0] == '-' && shown[1] ? " ./" : " ");
    out_shell_word(out, str_of(shown));
}

static void write_flag(struct out *out, const char *name, const char *value)
{
    out_printf(out, " -%s=", name);
    out_shell_word(out, str_of(value));
}

static void write_option(struct out *out, const struct options *options,
                         const struct options *defaults, const struct option *option)
{
    if (option->type == OPTION_LIST) {
        vec_for_each (entry, option_entries(options, option)) {
            AUTO_FREE char *shown = option_is_path(option) ? url_shown(*entry) : mem_strdup(*entry);
            write_flag(out, option->name, shown);
        }
        return;
    }
    AUTO_OUT struct out value = {0}, usual = {0};
    option_format(options, option, &value);
    option_format(defaults, option, &usual);
    const struct str text = out_contents(&value);
    if (str_equal(text, out_contents(&usual)))
        return;
    if (option->type == OPTION_SWITCHES ||
        (option_is_flag(option, str_of(option->name)) && str_is(text, "true")))
        out_printf(out, " -%s", option->type == OPTION_SWITCHES ? text.ptr : option->name);
    else
        write_flag(out, option->name, text.ptr);
}

void write_command_line(struct explorer *e, struct out *out)
{
    AUTO_OPTIONS struct options defaults, options;
    options_init(&defaults);
    options_init_copy(&options, &e->scene->options);
    options.tui = options.compact_labels = false;
    /* The view made no use of these, and the command must not fail or replace a file for them. */
    options.format = FORMAT_TEXT;
    free(options.output);
    options.output = NULL;
    options.load.rounds = 0;
    free(options.load.watch);
    options.load.watch = NULL;
    AUTO_OUT struct out pattern = {0};
    out_puts(out, "cprof");
    if (e->place.pane == PANE_SOURCE && selected_function_pattern(e, &pattern))
        write_flag(out, "list", out_contents(&pattern).ptr);
    else
        out_puts(out, e->place.pane == PANE_FLAME ? " -flame" : " -top");
    for_each_option (option)
        write_option(out, &options, &defaults, option);
    if (e->data->plan.binary)
        write_source(out, e->data->plan.binary);
    vec_for_each (source, e->data->plan.sources)
        write_source(out, *source);
    out_char(out, '\n');
}
