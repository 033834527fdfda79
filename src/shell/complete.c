#include "shell/complete.h"

#include "profile/units.h"
#include "shell/syntax.h"
#include "util/quote.h"
#include "util/text.h"

struct completer {
    const struct profile *profile;
    struct str word;     /* the text to replace */
    string_list words;   /* candidates that stand for themselves */
    index_vec names;     /* candidates that are strings of the profile, and must become patterns */
    struct str negation; /* the dash that goes before each of the names, if any */
    bool is_file;
};

/* Narrows the word to what follows the last of these characters. */
static void keep_last_part(struct completer *c, const char *separators)
{
    size_t start = c->word.len;
    while (start && !strchr(separators, c->word.ptr[start - 1]))
        start--;
    c->word = str_drop(c->word, start);
}

static void offer(struct completer *c, const char *prefix, struct str name, const char *suffix)
{
    AUTO_FREE char *text = mem_printf("%s%.*s%s", prefix, (int)name.len, name.ptr, suffix);
    if (name.len && printable_length(name) == name.len && str_starts_with(str_of(text), c->word))
        string_list_add(&c->words, text);
}

static void offer_options(struct completer *c, const char *prefix, const char *before_value)
{
    for_each_option (option) {
        if (option->at_start)
            continue;
        offer(c, prefix, str_of(option->name), option->type == OPTION_BOOL ? "" : before_value);
        for_each_choice (choice, option)
            if (option->type == OPTION_SWITCHES)
                offer(c, prefix, str_of(choice->name), "");
    }
}

static void offer_sample_types(struct completer *c, const char *prefix)
{
    vec_for_each (column, &c->profile->columns)
        offer(c, prefix, profile_string(c->profile, column->type), "");
}

static void offer_units(struct completer *c)
{
    offer(c, "", STR("auto"), "");
    offer(c, "", STR("minimum"), "");
    for (struct str rest = STR("B kB MB GB TB ns us ms s hrs"), unit; next_word(&rest, &unit);)
        vec_for_each (column, &c->profile->columns)
            if (unit_ratio(profile_string(c->profile, column->unit), unit) != 0)
                offer(c, "", unit, "");
}

static void offer_commands(struct completer *c, const char *before_value)
{
    for_each_report (kind)
        offer(c, "", str_of(kind->name), "");
    for (const struct builtin *builtin = builtin_table; builtin->name; builtin++)
        if (strlen(builtin->name) > 1)
            offer(c, "", str_of(builtin->name), "");
    offer_options(c, "", before_value);
    offer_sample_types(c, "");
    /* Sooner, they would only get in the way of "top" and "mean". */
    if (str_starts_with(c->word, STR("tot")) || str_starts_with(c->word, STR("mean_"))) {
        offer_sample_types(c, "total_");
        offer_sample_types(c, "mean_");
    }
}

/* Keeps the names that hold the typed text, or else those that hold it in another case. */
static void keep_matching_names(struct completer *c, struct str typed)
{
    AUTO_FREE char *part = pattern_unquote(typed);
    size_t kept = 0;
    for (int any_case = 0; any_case < 2 && !kept; any_case++) {
        vec_for_each (id, &c->names) {
            const char *name = profile_string(c->profile, *id).ptr;
            if (*name && (any_case ? strcasestr(name, part) : strstr(name, part)))
                c->names.items[kept++] = *id;
        }
    }
    c->names.len = kept;
}

static void offer_functions(struct completer *c)
{
    if (str_find(c->word, STR("|"))) {
        keep_last_part(c, "|");
        c->negation = STR("");
    }
    vec_for_each (function, &c->profile->functions)
        vec_push(&c->names, function->name);
    keep_matching_names(c, str_drop(c->word, c->negation.len));
}

static void offer_label_keys(struct completer *c, const char *suffix)
{
    AUTO_FREE bool *seen = mem_zeroed(pool_size(&c->profile->strings), sizeof *seen);
    vec_for_each (label, &c->profile->labels) {
        if (!seen[label->key])
            offer(c, c->negation.ptr, profile_string(c->profile, label->key), suffix);
        seen[label->key] = true;
    }
}

/* KEY=VALUE,VALUE... */
static void offer_label_test(struct completer *c)
{
    struct str key, values;
    if (!str_cut(str_drop(c->word, c->negation.len), '=', &key, &values)) {
        offer_label_keys(c, "=");
        return;
    }
    keep_last_part(c, "=,|");
    c->negation = STR("");
    const string_id wanted = pool_find(&c->profile->strings, key);
    vec_for_each (label, &c->profile->labels)
        if (label->key == wanted)
            vec_push(&c->names, label->text);
    keep_matching_names(c, c->word);
}

static void offer_values(struct completer *c, const struct option *option, struct str name)
{
    if (option_is_flag(option, name)) {
        offer(c, "", STR("true"), "");
        offer(c, "", STR("false"), "");
        return;
    }
    for_each_choice (choice, option)
        offer(c, "", str_of(choice->name), "");
    c->is_file = option_is_path(option);
    switch (option->means) {
    case MEANS_FUNCTIONS:
    case MEANS_ROW:
        offer_functions(c);
        break;
    case MEANS_LABEL_TEST:
        offer_label_test(c);
        break;
    case MEANS_LABEL_KEYS:
        keep_last_part(c, ",|");
        offer_label_keys(c, "");
        break;
    case MEANS_SAMPLE_TYPE:
        offer_sample_types(c, "");
        break;
    case MEANS_UNIT:
        offer_units(c);
        break;
    case MEANS_FOLDERS:
        keep_last_part(c, ":");
        break;
    default:
        break;
    }
}

/* If `text`, which ends where the word does, is NAME=VALUE, completes the value. */
static bool offer_assigned(struct completer *c, struct str text)
{
    struct str name, value;
    if (!str_cut(text, '=', &name, &value) || !option_find(str_trim(name)))
        return false;
    c->word = value.len < c->word.len ? value : c->word;
    /* Only a label test has an '=' of its own, and it narrows the word by itself. */
    if (option_find(str_trim(name))->means != MEANS_LABEL_TEST)
        keep_last_part(c, "=");
    offer_values(c, option_find(str_trim(name)), str_trim(name));
    return true;
}

static struct str without_dashes(struct str word)
{
    if (str_consume(&word, STR("-")))
        str_consume(&word, STR("-"));
    return word;
}

static void offer_report_word(struct completer *c, const struct report_kind *kind,
                              struct str previous)
{
    const struct str flag = without_dashes(previous);
    const struct option *waiting = flag.len < previous.len ? option_find(flag) : NULL;
    if (waiting && !waiting->at_start && !option_is_flag(waiting, flag)) {
        offer_values(c, waiting, flag);
        return;
    }
    const bool negated = str_starts_with(c->word, STR("-"));
    if (!negated && str_is(str_of(kind->argument), "KEY") && str_is(previous, kind->name)) {
        offer(c, "", STR("source"), "");
        offer_label_keys(c, "");
        return;
    }
    if (negated && offer_assigned(c, without_dashes(c->word)))
        return;
    if (negated)
        offer_options(c, str_starts_with(c->word, STR("--")) ? "--" : "-", "=");
    /* A few letters are a part of many functions' names, which would bury the options. */
    if (c->words.len)
        return;
    c->negation = negated ? STR("-") : STR("");
    const struct option *filter = report_filter(kind, negated);
    offer_values(c, filter, str_of(filter->name));
}

static void offer_for_line(struct completer *c, struct str line)
{
    keep_last_part(c, " \t");
    struct str before = str_take(line, line.len - c->word.len), command, count;
    if (offer_assigned(c, line))
        return;
    if (!next_word(&before, &command)) {
        offer_commands(c, "=");
        return;
    }
    struct str previous = command;
    for (struct str word; next_word(&before, &word); previous = word)
        c->is_file |= str_is(word, "|");
    if (str_starts_with(c->word, STR(">")) || str_is(previous, ">")) {
        keep_last_part(c, ">");
        c->is_file = true;
    }
    const struct report_kind *kind = command_report(command, &count);
    if (!c->is_file && kind)
        offer_report_word(c, kind, previous);
    else if (!c->is_file && str_is(command, "help"))
        offer_commands(c, "");
}

static int compare_texts(const void *a, const void *b, void *context)
{
    (void)context;
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

/* Ends at a whole character. */
static struct str common_prefix(struct str a, struct str b)
{
    size_t length = 0;
    while (length < MIN(a.len, b.len) && a.ptr[length] == b.ptr[length])
        length++;
    while (length && length < a.len && (a.ptr[length] & 0xc0) == 0x80)
        length--;
    return str_take(a, length);
}

static char *spelled(const struct completer *c, struct str text)
{
    if (!c->names.len)
        return str_dup(text);
    AUTO_OUT struct out pattern = {0};
    out_str(&pattern, c->negation);
    pattern_quote(text, &pattern);
    return str_dup(out_contents(&pattern));
}

static char *legible(struct str text)
{
    AUTO_OUT struct out escaped = {0};
    out_text(&escaped, text);
    return str_dup(out_contents(&escaped));
}

static void collect(const struct completer *c, struct completion *completion, bool only_shown)
{
    AUTO_VEC VEC(struct str) texts = {0};
    vec_for_each (word, &c->words)
        vec_push(&texts, str_of(*word));
    vec_for_each (id, &c->names)
        vec_push(&texts, profile_string(c->profile, *id));
    if (!texts.len)
        return;
    vec_sort(&texts, compare_texts, NULL);
    vec_for_each (text, &texts)
        if (text == texts.items || !str_equal(text[-1], *text))
            vec_push(&completion->candidates, only_shown ? legible(*text) : spelled(c, *text));

    /* Names that match in the middle may start alike without that start holding what was typed. */
    AUTO_FREE char *common = str_dup(common_prefix(texts.items[0], vec_last(&texts)));
    AUTO_FREE char *typed = pattern_unquote(str_drop(c->word, c->negation.len));
    const bool is_progress = !c->names.len || strcasestr(common, typed);
    completion->common = is_progress ? spelled(c, str_of(common)) : str_dup(c->word);
    completion->is_whole = completion->candidates.len == 1 &&
                           (c->names.len || !str_ends_with(texts.items[0], STR("=")));
}

void completion_init(struct completion *completion, struct str line, const struct profile *profile,
                     bool only_shown)
{
    struct completer c = {profile, line, .negation = STR("")};
    offer_for_line(&c, line);
    *completion = (struct completion){line.len - c.word.len, c.is_file};
    collect(&c, completion, only_shown);
    string_list_deinit(&c.words);
    vec_deinit(&c.names);
}

void completion_deinit(struct completion *completion)
{
    string_list_deinit(&completion->candidates);
    free(completion->common);
    *completion = (struct completion){0};
}
