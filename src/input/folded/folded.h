/*
 * Folded stacks, "root;caller;leaf count" to a line. With two counts to a line, as difffolded.pl
 * writes them, the first is the base of a diff.
 *
 * The format has no signature, and a name may end in a number or start like a comment. Where that
 * would mislead a reader, cprof starts its own output with one of the two declarations below. After
 * one, every line that ends in a count is a stack, and a name is only a name.
 */
#pragma once

#include "input/format.h"
#include "util/amount.h"
#include "util/scan.h"

#define FOLDED_DECLARATION "# input_format=folded"
#define FOLDED_DIFF_DECLARATION "# input_format=folded-diff"
/* What stands for the frames of a sample that has none. */
#define FOLDED_NO_STACK "[no stack]"

struct folded_count {
    int64_t whole; /* the value, if it is written as an integer */
    amount real;   /* the value in any case */
    bool is_whole;
};

/* Takes the last word off `*line`. False if it is no number. */
bool folded_take_count(struct str *line, struct folded_count *count);
/* Whether a line is blank or, outside declared text, a comment. */
bool folded_is_comment(struct str line);
/* The format that this line declares, or NULL. */
const struct format *folded_declared(struct str line);

struct folded_frame {
    struct str name, file; /* the file is empty unless the text gave one */
    int64_t line;
};

/* Takes apart py-spy's "name (file:line)" and rbspy's "name - file:line". */
struct folded_frame folded_parse_frame(struct str text);

/* Both are true of a text whose lines do not show which of the two it is. */
bool folded_recognizes_plain(struct str head);
bool folded_recognizes_diff(struct str head);
