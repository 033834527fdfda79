/* What the formats of -compare share: the findings, and the words for them. */
#pragma once

#include "compare/rules.h"
#include "report/data.h"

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
    VEC(struct outcome) outcomes;
    bool tripped;
};

void compare_write_text(const struct findings *findings, struct out *out);
void compare_write_markdown(const struct findings *findings, struct out *out);
void compare_write_json(const struct findings *findings, struct out *out);
void compare_write_csv(const struct findings *findings, struct out *out);
/* The table of the rows that are shown. It starts with the total, except in JSON. */
void compare_write_rows(const struct findings *findings, struct out *out, struct json *json);
/* The rows that tripped a rule, as the member "rows" of the open object. */
void compare_write_tripped(const struct findings *findings, const struct outcome *outcome,
                           struct json *json);

/* Text from a profile or a user goes through one of these: out_text() or out_markdown_code(). */
typedef void escaper(struct out *out, struct str text);

const char *measure_name(enum measure measure);
/* "grew" or "shrank" if the change is beyond noise; otherwise "noise" or "same". */
const char *change_verdict(const struct change *change);
/* "new", "gone", or NULL for a row that both sides have. */
const char *row_novelty(const struct findings *findings, uint32_t row);
/* "exact", "sampling" or "runs". */
const char *noise_source(const struct comparison *comparison);
/* Whether the durations differ so much that -per_second may be what the user wants. */
bool durations_differ(const struct findings *findings);

/* Each of these writes lines that start with `bullet`, or none. */
void describe_sides(const struct findings *findings, const char *bullet, escaper *escape,
                    struct out *out);
void describe_omissions(const struct findings *findings, const char *bullet, struct out *out);
/* The rows that tripped a rule, or else what it could not have seen. */
void describe_outcome(const struct findings *findings, const struct outcome *outcome,
                      const char *bullet, escaper *escape, struct out *out);
/* The lines of text that give each rule's outcome. */
void describe_gate(const struct findings *findings, struct out *out);
