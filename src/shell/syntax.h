/* The shell's grammar. Parsing a line changes nothing and touches no file. */
#pragma once

#include "command/command.h"

enum statement_type {
    STATEMENT_NOTHING, /* a blank line or a comment */
    STATEMENT_SET,
    STATEMENT_REPORT,
    STATEMENT_HELP,
    STATEMENT_OPTIONS,
    STATEMENT_TUI,
    STATEMENT_RELOAD,
    STATEMENT_QUIT,
};

/* A command that is not a report. */
struct builtin {
    const char *name, *argument;
    enum statement_type type;
    const char *help; /* NULL for another name of the row before */
};

extern const struct builtin builtin_table[]; /* a NULL name ends it */

const struct builtin *builtin_find(struct str name);

struct setting {
    const struct option *option;
    char *name; /* the option's, or one of its switches' */
    char *value;
};

struct statement {
    enum statement_type type;
    const struct report_kind *report;
    char *argument;               /* of the report or of help; may be NULL */
    VEC(struct setting) settings; /* they last for a STATEMENT_SET, and otherwise do not */
    char *pipe;                   /* the command line that reads the output, or NULL */
};

#define AUTO_STATEMENT CLEANUP(statement_deinit)

/* `profile` names the sample types. Call statement_deinit() even if this fails. */
MUST_CHECK bool statement_parse(struct statement *statement, struct str line,
                                const struct profile *profile, struct error *err);
void statement_deinit(struct statement *statement);

/* Takes the next word off `*rest`, with any quotes that hold it together; false if there is none.
 */
bool next_word(struct str *rest, struct str *word);
/* The report that a command such as "top" or "top10" runs, or NULL. `count` gets the digits. */
const struct report_kind *command_report(struct str command, struct str *count);
/* The option that a report's bare words set, or with `negated` those that start with a dash. */
const struct option *report_filter(const struct report_kind *kind, bool negated);
/* Fails, naming the command, option or sample type that is nearest to `word`. */
MUST_CHECK bool unknown_name(struct str word, const struct profile *profile, struct error *err);
