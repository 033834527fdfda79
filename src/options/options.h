/* Every option, as one table row that flags, the shell, help, completion and URLs all read. */
#pragma once

#include "encode/sheet.h"
#include "load/options.h"
#include "query/query.h"

enum sort_key { SORT_FLAT, SORT_CUM };
enum color_mode { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

/* Owns its strings. An empty string is NULL. */
struct options {
    struct query query;
    struct load_options load;

    enum sort_key sort;
    int64_t nodecount; /* negative: the report's own default */
    int64_t groups;    /* the same */
    int64_t slices;
    double nodefraction, edgefraction, divide_by;
    bool trim, call_tree, drop_negative, compact_labels, inverted, intel_syntax;
    char *output, *tools;
    enum color_mode color;
    enum data_format format;

    string_list fail_if;
    bool per_second, show_noise;
    enum work_mode work;

    char *http;
    bool no_browser, tui;
};

enum option_type {
    OPTION_BOOL,
    OPTION_INT,
    OPTION_FRACTION, /* a double that is not negative */
    OPTION_DIVISOR,  /* a double above zero */
    OPTION_STRING,
    OPTION_LIST,     /* a repeated flag adds to it */
    OPTION_CHOICE,   /* an enum, named by `choices` */
    OPTION_SWITCHES, /* the same, and each choice is also a flag of its own: -cum, -lines */
};

/* What the text of a string or a list means, which decides how it is completed and checked. */
enum option_meaning {
    MEANS_ANYTHING,
    MEANS_FUNCTIONS,  /* a filter: a pattern for functions */
    MEANS_ROW,        /* a filter: the whole label of a row */
    MEANS_LABEL_TEST, /* a filter: [KEY=]TEST */
    MEANS_LABEL_KEYS, /* a filter: a pattern for the keys of labels, or a list of them */
    MEANS_SAMPLE_TYPE,
    MEANS_UNIT,
    MEANS_STRETCH, /* a filter: FROM:TO */
    MEANS_INTERVAL,
    MEANS_RULE,
    MEANS_FILE,
    MEANS_FOLDERS, /* separated by ':' */
};

/* The headings of -help, in order. */
enum option_group {
    GROUP_COMMON,
    GROUP_FILTER,
    GROUP_SHAPE,
    GROUP_COMPARE,
    GROUP_INPUT,
    GROUP_WEB,
    GROUP_COUNT,
};

struct choice {
    const char *name; /* NULL ends the list; an empty name cannot be chosen */
    const char *help;
};

struct option {
    const char *name;
    enum option_type type;
    enum option_group group;
    size_t offset;     /* in struct options */
    const char *value; /* what help calls its value: "REGEX", "FILE" */
    const char *help;
    const char *initial; /* as text; NULL for zero */
    const char *url;     /* its name in the web interface's URLs; NULL if a URL may not set it */
    const struct choice *choices;
    enum option_meaning means;
    bool may_stand_alone; /* a string that is "true" without a value, and is unset by "false" */
    bool at_start;        /* it takes effect while loading, so only a flag can set it */
};

extern const struct option option_table[];
extern const size_t option_count;
extern const char *const option_group_titles[GROUP_COUNT];

/* A flag that chooses a sample type: -alloc_space. */
struct shorthand {
    const char *name, *sample_type;
    bool mean;
};

extern const struct shorthand shorthand_table[];
extern const size_t shorthand_count;

#define for_each_option(option)                                                                    \
    for (const struct option *option = option_table; option < option_table + option_count; option++)
#define for_each_choice(choice, option)                                                            \
    for (const struct choice *choice = (option)->choices; choice && choice->name; choice++)

#define AUTO_OPTIONS CLEANUP(options_deinit)

void options_init(struct options *options);
void options_init_copy(struct options *copy, const struct options *options);
void options_deinit(struct options *options);

/* The option of this name, or the one that has a switch of this name; or NULL. */
const struct option *option_find(struct str name);
/* Whether `name`, which option_find() gave `option` for, can stand without a value. */
bool option_is_flag(const struct option *option, struct str name);

static inline bool option_is_filter(const struct option *option)
{
    return option->means == MEANS_FUNCTIONS || option->means == MEANS_ROW ||
           option->means == MEANS_LABEL_TEST || option->means == MEANS_LABEL_KEYS ||
           option->means == MEANS_STRETCH;
}

static inline bool option_is_path(const struct option *option)
{
    return option->means == MEANS_FILE || option->means == MEANS_FOLDERS;
}

/* What an option that option_is_flag() is set to when it is given without a value. */
#define FLAG_VALUE "true"

/* Sets an option, or one of its switches, from text. A list is replaced. */
MUST_CHECK bool option_set(struct options *options, const struct option *option, struct str name,
                           const char *value, struct error *err);
/* The same, but a list grows by the value, or is emptied by an empty one. */
MUST_CHECK bool option_add(struct options *options, const struct option *option, struct str name,
                           const char *value, struct error *err);
/* Appends the value as text; a list's entries are separated by '|'. */
void option_format(const struct options *options, const struct option *option, struct out *out);
/* The entries of an OPTION_LIST. */
const string_list *option_entries(const struct options *options, const struct option *option);

/* "true", "f", "yes", "0" and the like, in any case. An empty text is true. */
MUST_CHECK bool parse_bool(const char *text, bool *value, struct error *err);
