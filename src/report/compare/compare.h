/* What the formats of -compare share: the findings, and the words for them. */
#pragma once

#include "compare/gate.h"
#include "report/data.h"

/* What follows the word for a pass that could not see its limit. */
#define BLIND_PASS ", as far as the samples show"

/* Why a row that has a value is not listed. */
enum omission { OMITTED_NOISE, OMITTED_SMALL, OMITTED_SHRANK, OMITTED_COUNT, OMISSIONS };

struct findings {
    const struct dataset *data;
    const struct options *options;
    struct comparison comparison;
    enum measure measure;
    struct notation notation;
    index_vec shown; /* rows: those beyond noise first, and then by the size of the difference */
    size_t omitted[OMISSIONS];
    struct gate gate;
};

/* comparison_init() for the sides of the report's dataset, as its options ask. */
MUST_CHECK bool compare_dataset(struct comparison *comparison, const struct report *report,
                                const struct query *query, struct error *err);

void compare_write_text(const struct findings *findings, struct out *out);
void compare_write_markdown(const struct findings *findings, struct out *out);
void compare_write_json(const struct findings *findings, struct out *out);
void compare_write_csv(const struct findings *findings, struct out *out);
/* The table of the rows that are shown. It starts with the total, except in JSON. */
void compare_write_rows(const struct findings *findings, struct out *out, struct json *json);
/* Rows of a rule's measure, as the member `key` of the open object. */
void compare_write_rule_rows(const struct findings *findings, const struct outcome *outcome,
                             const char *key, const index_vec *rows, struct json *json);

/* Text from a profile or a user goes through one of these: out_text() or out_markdown_code(). */
typedef void escaper(struct out *out, struct str text);

const char *measure_name(enum measure measure);
/* "grew", "moved" or "shrank" if the change is beyond noise; otherwise "noise" or "same". */
const char *change_verdict(const struct change *change, const struct move *move);
/* "passed", "unsure" or "failed". */
const char *verdict_name(enum verdict verdict);
/* What a move came from: a function's name, or a row's label. */
struct str move_source(const struct comparison *comparison, const struct move *move);
/* Whether the blame names one of the program's own functions other than the row's. */
bool blames_other_function(const struct comparison *comparison, uint32_t row,
                           const struct blame *blame);
/* Writes "file:line", or as much of it as is known. */
void write_own_place(const struct comparison *comparison, const struct own_line *own,
                     struct out *out);
/* "new", "gone", or NULL for a row that both sides have. */
const char *row_novelty(const struct findings *findings, uint32_t row);
const char *rows_noun(size_t count);
/* "exact", "sampling" or "runs". */
const char *noise_source(const struct comparison *comparison);
/* Whether the durations differ so much that -per_second may be what the user wants. */
bool durations_differ(const struct findings *findings);

/* Each of these writes lines that start with `bullet`, or none. */
void describe_sides(const struct findings *findings, const char *bullet, escaper *escape,
                    struct out *out);
void describe_omissions(const struct findings *findings, const char *bullet, struct out *out);
/* The rows that tripped a rule; or else why it is unsure, what moved and what it could not see. */
void describe_outcome(const struct findings *findings, const struct outcome *outcome,
                      const char *bullet, escaper *escape, struct out *out);
/* The lines of text that give each rule's outcome. */
void describe_gate(const struct findings *findings, struct out *out);
