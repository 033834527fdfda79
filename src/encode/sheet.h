/*
 * A sheet is a table whose columns have types, written row by row as text, JSON, CSV or Markdown.
 * A report lists its columns once, hands over each row's cells, and so has all four formats.
 *
 * JSON and CSV are for programs: they have the columns in the order listed, and exact numbers in
 * the profile's unit. Text and Markdown are for people: they have rounded numbers with units, and
 * put the names, whose width is unknown, after all the other columns.
 */
#pragma once

#include "encode/json.h"
#include "profile/quantity.h"
#include "util/text.h"

enum data_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN };

/* Sets of formats. */
enum {
    IN_TEXT = 1 << FORMAT_TEXT,
    IN_JSON = 1 << FORMAT_JSON,
    IN_CSV = 1 << FORMAT_CSV,
    IN_MARKDOWN = 1 << FORMAT_MARKDOWN,
    FOR_PEOPLE = IN_TEXT | IN_MARKDOWN,
    FOR_PROGRAMS = IN_JSON | IN_CSV,
    IN_ALL = FOR_PEOPLE | FOR_PROGRAMS,
};

/* Each type names the member of a cell that holds its content. */
enum column_type {
    COLUMN_VALUE,  /* `stored`, a value as the profile stores it */
    COLUMN_SHARE,  /* `stored`, as a percentage of the sheet's total */
    COLUMN_AMOUNT, /* `number`, which is already in the profile's unit */
    COLUMN_GROWTH, /* the same, and people see its sign */
    COLUMN_CHANGE, /* `number`, a signed percentage; not finite for a growth from 0 */
    COLUMN_FLAG,   /* `stored`, as true or false */
    COLUMN_WORD,   /* `text`, which is cprof's own, or else the column is only for programs */
    COLUMN_NAME,   /* `text`, from a profile or a user; a NULL pointer if there is none */
    COLUMN_REMARK, /* the same, and text gives it a line of its own below the row */
};

struct sheet_column {
    const char *key;   /* its name in JSON and CSV */
    const char *title; /* in text and Markdown; NULL to use the key */
    enum column_type type;
    unsigned formats; /* those that have the column */
    unsigned width;   /* in text. A name of no width also goes without a title there. */
};

struct cell {
    int64_t stored;
    amount number;
    struct str text;
    const struct code_place *place; /* a name's parts, for JSON; may be NULL */
    /* cprof's own words, for people only. Each may be NULL. */
    const char *instead, *before, *after;
    bool strong; /* bold in Markdown */
};

/* The caller sets the members up to `json`, and leaves the rest zero. */
struct sheet {
    enum data_format format;
    const struct sheet_column *columns;
    size_t column_count;
    struct notation notation;
    int64_t total;
    struct scaling scaling;
    struct out *out;   /* for Markdown, the memory buffer that holds the whole page */
    struct json *json; /* for JSON, whose open object gets the rows as an array */

    bool row_is_open;
    size_t omitted;
};

/* Writes the heading. `key` names the array in JSON. */
void sheet_begin(struct sheet *sheet, const char *key);
/*
 * `cells` has one for each column, whatever the format. In JSON the row's object stays open until
 * the next call, so that the caller may add members that are not flat.
 */
void sheet_row(struct sheet *sheet, enum style style, const struct cell *cells);
void sheet_end(struct sheet *sheet);
