#include "shell/syntax.h"

#include <ctype.h>

#include "command/help.h"

#define COMMENT STR("//:")

const struct builtin builtin_table[] = {
    {"help", "[NAME]", STATEMENT_HELP, "Describe one command or option, or all of them"},
    {"options", NULL, STATEMENT_OPTIONS, "Show the value of every option; o for short"},
    {"o", NULL, STATEMENT_OPTIONS, NULL},
    {"tui", "[FOCUS] [-IGNORE]", STATEMENT_TUI,
     "Explore on the whole screen, starting from the present options"},
    {"reload", NULL, STATEMENT_RELOAD, "Load the profiles again; the options stay"},
    {"quit", NULL, STATEMENT_QUIT, "Leave, as do exit, q and Ctrl-D"},
    {"exit", NULL, STATEMENT_QUIT, NULL},
    {"q", NULL, STATEMENT_QUIT, NULL},
    {0},
};

const struct builtin *builtin_find(struct str name)
{
    for (const struct builtin *builtin = builtin_table; builtin->name; builtin++)
        if (str_is(name, builtin->name))
            return builtin;
    return NULL;
}

static bool is_quote(char c)
{
    return c == '\'' || c == '"';
}

/* Where the quote at `open` closes, at the end of a word; or `open` if it is only a character. */
static size_t closing_quote(struct str text, size_t open)
{
    const char *close = memchr(text.ptr + open + 1, text.ptr[open], text.len - open - 1);
    const bool ends_word =
        close && (close + 1 == str_end(text) || isspace((unsigned char)close[1]));
    return ends_word ? (size_t)(close - text.ptr) : open;
}

static struct str unquoted(struct str text)
{
    const bool quoted =
        text.len > 1 && is_quote(text.ptr[0]) && closing_quote(text, 0) == text.len - 1;
    return quoted ? str_between(text.ptr + 1, str_end(text) - 1) : text;
}

bool next_word(struct str *rest, struct str *word)
{
    size_t first = 0;
    while (first < rest->len && isspace((unsigned char)rest->ptr[first]))
        first++;
    size_t end = first;
    for (; end < rest->len && !isspace((unsigned char)rest->ptr[end]); end++)
        if (is_quote(rest->ptr[end]) && (end == first || strchr("=>-", rest->ptr[end - 1])))
            end = closing_quote(*rest, end);
    *word = str_drop(str_take(*rest, end), first);
    *rest = str_drop(*rest, end);
    return word->len > 0;
}

const struct report_kind *command_report(struct str command, struct str *count)
{
    size_t length = command.len;
    while (length && !report_find(command) && isdigit((unsigned char)command.ptr[length - 1]))
        length--;
    *count = str_drop(command, length);
    return report_find(str_take(command, length));
}

const struct option *report_filter(const struct report_kind *kind, bool negated)
{
    if (kind->about_labels)
        return option_find(negated ? STR("tagignore") : STR("tagfocus"));
    return option_find(negated ? STR("ignore") : STR("focus"));
}

bool unknown_name(struct str word, const struct profile *profile, struct error *err)
{
    struct suggestion nearest = {.typed = word};
    suggestion_consider_tables(&nearest);
    for (const struct builtin *builtin = builtin_table; builtin->name; builtin++)
        if (builtin->help)
            suggestion_consider(&nearest, builtin->name);
    vec_for_each (column, &profile->columns)
        suggestion_consider(&nearest, profile_string(profile, column->type).ptr);
    if (nearest.distance > MAX(word.len / 3, 1))
        return fail(err, "unknown command '%.*s'; 'help' lists them", STR_ARG(word));
    return fail(err, "unknown command '%.*s'; did you mean %s?", STR_ARG(word), nearest.best);
}

/* `name` is known to be an option's or a switch's. */
static void add_setting(struct statement *statement, struct str name, struct str value)
{
    vec_push(&statement->settings,
             (struct setting){option_find(name), str_dup(name), str_dup(value)});
}

/* ":", or a sample type with or without "total_" or "mean_" before it. */
static bool parse_shortcut(struct statement *statement, struct str line,
                           const struct profile *profile)
{
    static const char *const filters[] = {"focus", "ignore", "hide", "tagfocus", "tagignore"};
    if (str_is(line, ":")) {
        for (size_t i = 0; i < COUNT_OF(filters); i++)
            add_setting(statement, str_of(filters[i]), STR(""));
        return true;
    }
    if (profile_find_column(profile, line) == NO_INDEX) {
        const bool mean = str_consume(&line, STR("mean_"));
        if ((!mean && !str_consume(&line, STR("total_"))) ||
            profile_find_column(profile, line) == NO_INDEX)
            return false;
        add_setting(statement, STR("mean"), mean ? STR("true") : STR("false"));
    }
    add_setting(statement, STR("sample_index"), line);
    return true;
}

static bool check_settable(const struct option *option, struct error *err)
{
    return !option->at_start ||
           fail(err, "%s takes effect when cprof starts; give it there, as -%s", option->name,
                option->name);
}

/* `value` has a NULL pointer if there was no '='. Each line that `o` prints is an assignment. */
static bool parse_assignment(struct statement *statement, struct str name, struct str value,
                             struct error *err)
{
    const struct option *option = option_find(name);
    if (!check_settable(option, err))
        return false;
    if (!value.ptr && !option_is_flag(option, name))
        return fail(err, "%s needs a value: %s=%s", option->name, option->name, option->value);
    value = value.ptr ? value : STR(FLAG_VALUE);
    const char *comment = str_find(value, COMMENT);
    value = str_trim(comment ? str_between(value.ptr, comment) : value);
    add_setting(statement, name, unquoted(value));
    return true;
}

/* Cuts a command's words off before a comment or a pipe. */
static bool split_pipe(struct statement *statement, struct str *words, struct error *err)
{
    for (struct str rest = *words, word; next_word(&rest, &word);) {
        const bool is_pipe = str_is(word, "|");
        if (!is_pipe && !str_starts_with(word, COMMENT))
            continue;
        *words = str_between(words->ptr, word.ptr);
        if (is_pipe && !str_trim(rest).len)
            return fail(err, "a command must follow '|'");
        statement->pipe = is_pipe ? str_dup(str_trim(rest)) : NULL;
        break;
    }
    return true;
}

struct parser {
    struct statement *statement;
    struct str rest;
    struct out filters[2]; /* alternatives to keep, and to drop */
    struct error *err;
};

static bool parse_redirection(struct parser *p, struct str file)
{
    if (!file.len && !next_word(&p->rest, &file))
        return fail(p->err, "a file name must follow '>'");
    if (file.ptr[0] == '>')
        return fail(p->err, "'>>' is not supported; to append, use '| cat >> FILE'");
    if (p->statement->pipe)
        return fail(p->err, "the output can go to a file or to a command, but not to both");
    add_setting(p->statement, STR("output"), unquoted(file));
    return true;
}

static bool parse_shorthand(struct statement *statement, struct str name)
{
    for (size_t i = 0; i < shorthand_count; i++) {
        if (!str_is(name, shorthand_table[i].name))
            continue;
        add_setting(statement, STR("sample_index"), str_of(shorthand_table[i].sample_type));
        if (shorthand_table[i].mean)
            add_setting(statement, STR("mean"), STR("true"));
        return true;
    }
    return false;
}

/* Leaves `*is_flag` false for a word that is a pattern instead. */
static bool parse_flag(struct parser *p, struct str word, bool *is_flag)
{
    *is_flag = false;
    if (!str_consume(&word, STR("--")) && !str_consume(&word, STR("-")))
        return true;
    struct str name, value;
    const bool has_value = str_cut(word, '=', &name, &value);
    const struct option *option = option_find(name);
    /* "top -http" cannot mean the option, so it ignores net/http as it does in pprof. */
    if (!option || (option->at_start && !has_value)) {
        *is_flag = parse_shorthand(p->statement, word);
        return true;
    }
    *is_flag = true;
    if (!check_settable(option, p->err))
        return false;
    if (!has_value)
        value = STR(FLAG_VALUE);
    if (!has_value && !option_is_flag(option, name) && !next_word(&p->rest, &value))
        return fail(p->err, "-%s needs a value; to ignore functions of that name, write -\\b%s",
                    option->name, option->name);
    add_setting(p->statement, name, unquoted(value));
    return true;
}

static bool parse_word(struct parser *p, struct str word)
{
    struct statement *statement = p->statement;
    if (str_consume(&word, STR(">")))
        return parse_redirection(p, word);
    if (str_starts_with(word, STR("|")))
        return fail(p->err, "'%.*s' would match everything; a pipe needs a space after '|'",
                    STR_ARG(word));
    bool is_flag;
    if (!parse_flag(p, word, &is_flag))
        return false;
    if (is_flag)
        return true;
    int64_t number;
    if (statement->report->argument && !statement->argument) {
        statement->argument = str_dup(unquoted(word));
    } else if (str_to_int(word, &number) && number == (int32_t)number) {
        add_setting(statement, STR("nodecount"), word);
    } else {
        struct out *filter = &p->filters[str_consume(&word, STR("-"))];
        word = unquoted(word);
        out_puts(filter, filter->len && word.len ? "|" : "");
        out_str(filter, word);
    }
    return true;
}

static bool parse_report(struct statement *statement, struct str count, struct str words,
                         struct error *err)
{
    const struct report_kind *kind = statement->report;
    struct parser p = {statement, words, .err = err};
    bool ok = !count.len || parse_word(&p, count);
    for (struct str word; ok && next_word(&p.rest, &word);)
        ok = parse_word(&p, word);
    for (size_t i = 0; i < COUNT_OF(p.filters); i++) {
        if (p.filters[i].len)
            add_setting(statement, str_of(report_filter(kind, i)->name),
                        out_contents(&p.filters[i]));
        out_deinit(&p.filters[i]);
    }
    if (ok && kind->argument && !statement->argument)
        return fail(err, "%s needs an argument: %s %s", kind->name, kind->name, kind->argument);
    if (ok && kind->viewer && statement->pipe)
        return fail(err, "%s opens a window, so it has nothing to pipe", kind->name);
    return ok;
}

static bool parse_builtin(struct statement *statement, struct str words, struct error *err)
{
    struct parser p = {statement, words, .err = err};
    for (struct str word; next_word(&p.rest, &word);) {
        if (str_consume(&word, STR(">"))) {
            if (!parse_redirection(&p, word))
                return false;
        } else if (!statement->argument) {
            statement->argument = str_dup(word);
        }
    }
    return true;
}

static bool parse_command(struct statement *statement, struct str words,
                          const struct profile *profile, struct error *err)
{
    struct str command, count, value;
    next_word(&words, &command);
    if (!split_pipe(statement, &words, err))
        return false;
    const struct builtin *builtin = builtin_find(command);
    statement->type = builtin ? builtin->type : STATEMENT_REPORT;
    if (builtin && builtin->type != STATEMENT_TUI)
        return parse_builtin(statement, words, err);
    /* The words after tui mean what they do after top. */
    statement->report = command_report(builtin ? STR("top") : command, &count);
    if (statement->report)
        return parse_report(statement, count, words, err);
    if (option_find(command) && next_word(&words, &value))
        return fail(err, "%.*s is an option; did you mean %.*s=%.*s?", STR_ARG(command),
                    STR_ARG(command), STR_ARG(value));
    str_cut(command, '=', &command, &value);
    return unknown_name(command, profile, err);
}

bool statement_parse(struct statement *statement, struct str line, const struct profile *profile,
                     struct error *err)
{
    *statement = (struct statement){STATEMENT_NOTHING};
    if (memchr(line.ptr, '\0', line.len))
        return fail(err, "a command cannot hold a NUL byte");
    line = str_trim(line);
    if (!line.len || line.ptr[0] == '#' || str_starts_with(line, COMMENT))
        return true;
    statement->type = STATEMENT_SET;
    if (parse_shortcut(statement, line, profile))
        return true;
    struct str name, value;
    if (!str_cut(line, '=', &name, &value))
        value = (struct str){0};
    const bool is_option = option_find(str_trim(name)) && !builtin_find(str_trim(name));
    return is_option ? parse_assignment(statement, str_trim(name), value, err)
                     : parse_command(statement, line, profile, err);
}

void statement_deinit(struct statement *statement)
{
    vec_for_each (setting, &statement->settings) {
        free(setting->name);
        free(setting->value);
    }
    vec_deinit(&statement->settings);
    free(statement->argument);
    free(statement->pipe);
}
