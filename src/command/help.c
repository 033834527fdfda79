#include "command/help.h"

enum { USAGE_WIDTH = 23, MAX_WORD = 40 };

void help_line(struct out *out, const char *usage, const char *description)
{
    out_printf(out, "  %-*s %s\n", USAGE_WIDTH, usage, description);
}

static void write_entry(struct out *out, enum help_style style, const char *name, const char *joint,
                        const char *value, const char *description)
{
    AUTO_FREE char *usage = mem_printf("%s%s%s%s", style == HELP_FLAGS ? "-" : "", name,
                                       value ? joint : "", value ? value : "");
    help_line(out, usage, description);
}

void help_report(struct out *out, const struct report_kind *kind, enum help_style style)
{
    write_entry(out, style, kind->name, " ", kind->argument, kind->help);
}

void help_option(struct out *out, const struct option *option, enum help_style style)
{
    if (option->type == OPTION_SWITCHES) {
        for_each_choice (choice, option)
            if (choice->help)
                write_entry(out, style, choice->name, "", NULL, choice->help);
        return;
    }
    AUTO_OUT struct out description = {0};
    out_puts(&description, option->help);
    for_each_choice (choice, option)
        out_printf(&description, "%s %s", choice == option->choices ? ":" : ",", choice->name);
    if (option->type == OPTION_FRACTION)
        out_printf(&description, " (%s)", option->initial);
    AUTO_FREE char *optional = option->may_stand_alone ? mem_printf("%s]", option->value) : NULL;
    write_entry(out, style, option->name, optional ? "[=" : "=",
                optional ? optional : option->value, out_contents(&description).ptr);
}

static void write_reports(struct out *out, bool common, enum help_style style)
{
    out_puts(out, common ? "Common reports:\n" : "\nMore reports:\n");
    for_each_report (kind)
        if (kind->common == common)
            help_report(out, kind, style);
}

static void write_group(struct out *out, enum option_group group, enum help_style style)
{
    bool first = true;
    for_each_option (option) {
        if (option->group != group || (option->at_start && style == HELP_SHELL))
            continue;
        if (first)
            out_printf(out, "\n%s:\n", option_group_titles[group]);
        first = false;
        help_option(out, option, style);
    }
}

void help_tables(struct out *out, enum help_style style)
{
    write_reports(out, true, style);
    write_group(out, GROUP_COMMON, style);
    write_reports(out, false, style);
    for (enum option_group group = GROUP_COMMON + 1; group < GROUP_COUNT; group++)
        write_group(out, group, style);
}

/* The edits that turn one into the other; swapping two neighbours is one edit. */
static size_t edit_distance(struct str a, struct str b)
{
    size_t d[MAX_WORD + 1][MAX_WORD + 1];
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            if (!i || !j) {
                d[i][j] = i + j;
                continue;
            }
            size_t best = d[i - 1][j - 1] + (a.ptr[i - 1] != b.ptr[j - 1]);
            best = MIN(best, MIN(d[i - 1][j], d[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a.ptr[i - 1] == b.ptr[j - 2] && a.ptr[i - 2] == b.ptr[j - 1])
                best = MIN(best, d[i - 2][j - 2] + 1);
            d[i][j] = best;
        }
    }
    return d[a.len][b.len];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
    const struct str typed = str_take(suggestion->typed, MAX_WORD),
                     name = str_take(str_of(candidate), MAX_WORD);
    size_t distance = edit_distance(typed, name);
    if (typed.len >= 3 && str_starts_with(name, typed))
        distance = MIN(distance, 1);
    if (name.len && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_consider_tables(struct suggestion *suggestion)
{
    for_each_report (kind)
        suggestion_consider(suggestion, kind->name);
    for_each_option (option) {
        suggestion_consider(suggestion, option->name);
        for_each_choice (choice, option)
            if (option->type == OPTION_SWITCHES)
                suggestion_consider(suggestion, choice->name);
    }
}
