/* What -summary has found, for the files that write it. */
#pragma once

#include "compare/compare.h"
#include "query/digest/digest.h"
#include "query/label_totals.h"
#include "report/code/source_listing.h"
#include "report/data.h"

report_writer write_summary;

/* The runs are read one by one only to compare them with a base. */
unsigned summary_needs(const char *argument, const struct options *options);

enum { MOST_SPOTS = 10, MOST_PORTIONS = 3, MOST_KEYS = 3, MOST_CHANGES = 6 };

struct summary_line {
    const struct node *node;
    int64_t value;
    struct str source; /* a NULL pointer if it is not known */
};

/* A spot with what is told about it. */
struct entry {
    const struct spot *spot;
    struct summary_line lines[MOST_PORTIONS];
    struct portion callees[MOST_PORTIONS], creators[MOST_PORTIONS];
    size_t line_count, callee_count, creator_count;
};

/* It must not be moved. */
struct summary {
    struct report report; /* with the view of the digest, which it only borrows */
    struct digest digest; /* of the subject alone */
    double samples;       /* about how many the values come from; 0 if they are exact */
    double cores;         /* how many were busy on average; negative if that is not known */
    /* The largest of the program's own, and of the others. Goroutines are all among the first. */
    VEC(struct entry) own, others;
    struct source_listing listing;
    struct label_totals labels;
    VEC(struct label_key_total) keys;
    string_list commands;

    /* With a base. */
    bool has_base;
    struct digest old;
    struct query own_query;
    struct comparison comparison;
    struct notation change_notation;
    index_vec changes; /* rows that changed beyond noise, the largest change first */
    size_t more_changes;
};

static inline struct str summary_string(const struct summary *s, string_id id)
{
    return nodes_string(&s->digest.nodes, id);
}

/* A part of the view's total, from -100 to 100. */
static inline double percent_in(const struct digest *digest, int64_t value)
{
    return digest->view.total ? 100 * (double)value / (double)digest->view.total : 0;
}

/* "garbage collection" and so on. */
const char *activity_name(enum activity activity);
bool summary_has_few_samples(const struct summary *s);
bool summary_is_idle(const struct summary *s);

/* Fills `commands`. */
void summary_suggest(struct summary *s);
void summary_write_json(const struct summary *s);
/* As text, Markdown or CSV. */
void summary_write_lines(const struct summary *s);
/* Appends the sentences that head it for people, each on a line, with text escaped as given. */
void summary_describe(const struct summary *s, void (*escape)(struct out *, struct str),
                      struct out *out);
