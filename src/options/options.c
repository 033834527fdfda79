#include "options/options.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

_Static_assert(sizeof(enum granularity) == sizeof(unsigned), "choices are stored as unsigned");

static void *field_of(struct options *options, const struct option *option)
{
    return (char *)options + option->offset;
}

static const void *value_of(const struct options *options, const struct option *option)
{
    return (const char *)options + option->offset;
}

void options_init(struct options *options)
{
    *options = (struct options){0};
    struct error err;
    for_each_option (option)
        if (option->initial &&
            !option_set(options, option, str_of(option->name), option->initial, &err))
            abort();
}

void options_init_copy(struct options *copy, const struct options *options)
{
    *copy = *options;
    for_each_option (option) {
        if (option->type == OPTION_STRING) {
            char **text = field_of(copy, option);
            *text = *text ? mem_strdup(*text) : NULL;
        } else if (option->type == OPTION_LIST) {
            string_list *list = field_of(copy, option);
            *list = (string_list){0};
            vec_for_each (entry, option_entries(options, option))
                string_list_add(list, *entry);
        }
    }
}

void options_deinit(struct options *options)
{
    for_each_option (option) {
        if (option->type == OPTION_STRING)
            free(*(char **)field_of(options, option));
        else if (option->type == OPTION_LIST)
            string_list_deinit(field_of(options, option));
    }
    *options = (struct options){0};
}

static const struct choice *find_choice(const struct option *option, struct str name)
{
    for_each_choice (choice, option)
        if (name.len && str_is(name, choice->name))
            return choice;
    return NULL;
}

const struct option *option_find(struct str name)
{
    for_each_option (option)
        if (str_is(name, option->name) ||
            (option->type == OPTION_SWITCHES && find_choice(option, name)))
            return option;
    return NULL;
}

bool option_is_flag(const struct option *option, struct str name)
{
    return option->type == OPTION_BOOL || option->may_stand_alone || !str_is(name, option->name);
}

bool parse_bool(const char *text, bool *value, struct error *err)
{
    static const char *const words[] = {"0", "1", "false", "true", "f", "t", "no", "yes", "n", "y"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!*text || strcasecmp(text, words[i]) == 0) {
            *value = !*text || i % 2;
            return true;
        }
    }
    return fail(err, "'%s' is neither true nor false", text);
}

static bool set_switch(unsigned *field, const struct option *option, struct str name,
                       const char *value, struct error *err)
{
    const unsigned chosen = (unsigned)(find_choice(option, name) - option->choices);
    bool on;
    if (!parse_bool(value, &on, err))
        return false;
    if (on || *field == chosen)
        *field = on ? chosen : 0;
    return true;
}

static bool set_choice(unsigned *field, const struct option *option, const char *value,
                       struct error *err)
{
    const struct choice *found = find_choice(option, str_of(value));
    if (found) {
        *field = (unsigned)(found - option->choices);
        return true;
    }
    AUTO_OUT struct out names = {0};
    for_each_choice (choice, option)
        out_printf(&names, "%s%s", names.len ? ", " : "", choice->name);
    return fail(err, "'%s' is not one of %s", value, out_contents(&names).ptr);
}

static bool set_number(double *field, const struct option *option, const char *value,
                       struct error *err)
{
    char *end;
    const double number = strtod(value, &end);
    if (end == value || *end || !isfinite(number))
        return fail(err, "'%s' is not a number", value);
    if (option->type == OPTION_DIVISOR ? !(number > 0) || !isfinite(1 / number) : number < 0)
        return fail(err, "%s is too small", value);
    *field = number;
    return true;
}

static void set_string(char **field, const struct option *option, const char *value)
{
    bool on;
    struct error neither;
    const bool is_number = option->means == MEANS_INTERVAL && isdigit((unsigned char)*value);
    if (option->may_stand_alone && *value && !is_number && parse_bool(value, &on, &neither))
        value = on ? FLAG_VALUE : "";
    free(*field);
    *field = *value ? mem_strdup(value) : NULL;
}

static bool set_field(void *field, const struct option *option, const char *value,
                      struct error *err)
{
    switch (option->type) {
    case OPTION_BOOL:
        return parse_bool(value, field, err);
    case OPTION_INT:
        return str_to_int(str_of(value), field) || fail(err, "'%s' is not a whole number", value);
    case OPTION_FRACTION:
    case OPTION_DIVISOR:
        return set_number(field, option, value, err);
    case OPTION_STRING:
        set_string(field, option, value);
        return true;
    case OPTION_LIST:
        if (*value)
            string_list_add(field, value);
        else
            string_list_deinit(field);
        return true;
    case OPTION_CHOICE:
    case OPTION_SWITCHES:
        break;
    }
    return set_choice(field, option, value, err);
}

bool option_add(struct options *options, const struct option *option, struct str name,
                const char *value, struct error *err)
{
    void *field = field_of(options, option);
    const bool ok = str_is(name, option->name) ? set_field(field, option, value, err)
                                               : set_switch(field, option, name, value, err);
    return ok || fail_within(err, "%.*s", STR_ARG(name));
}

bool option_set(struct options *options, const struct option *option, struct str name,
                const char *value, struct error *err)
{
    if (option->type == OPTION_LIST)
        string_list_deinit(field_of(options, option));
    return option_add(options, option, name, value, err);
}

/* With the fewest digits that read back as the same number. */
static void format_double(double number, struct out *out)
{
    char text[32];
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    out_puts(out, text);
}

void option_format(const struct options *options, const struct option *option, struct out *out)
{
    const void *value = value_of(options, option);
    const string_list *list = value;
    switch (option->type) {
    case OPTION_BOOL:
        out_puts(out, *(const bool *)value ? "true" : "false");
        break;
    case OPTION_INT:
        out_int(out, *(const int64_t *)value, 0);
        break;
    case OPTION_FRACTION:
    case OPTION_DIVISOR:
        format_double(*(const double *)value, out);
        break;
    case OPTION_STRING:
        out_str(out, str_of(*(char *const *)value));
        break;
    case OPTION_LIST:
        vec_for_each (entry, list)
            out_printf(out, "%s%s", entry == list->items ? "" : "|", *entry);
        break;
    case OPTION_CHOICE:
    case OPTION_SWITCHES:
        out_puts(out, option->choices[*(const unsigned *)value].name);
        break;
    }
}

const string_list *option_entries(const struct options *options, const struct option *option)
{
    return value_of(options, option);
}
