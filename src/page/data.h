/* The JSON that the page draws. types.d.ts describes the same objects for its script. */
#pragma once

#include "query/edges.h"
#include "query/ranking.h"
#include "query/search.h"
#include "report/flame/flames.h"
#include "report/flame/name_list.h"

/* What passes over the stacks have found so far. All zeros is nothing. */
struct page_sums {
    uint32_t column;
    struct cost *costs; /* by node */
    edge_vec edges;     /* the heaviest, in order */
    bool has_edges, is_pruned;
    struct call_tree tree; /* that of page_write_whole_tree() */
    size_t max_branches;   /* of that tree; 0 if there is none */
};

void page_sums_deinit(struct page_sums *sums);

/* What the data is computed from: a report's view, and its nodes. It must not move. */
struct page_source {
    const struct report *report;
    enum diff_kind diff;
    struct nodes nodes;
    struct name_list names; /* of the nodes that have been written so far */
    struct json *json;
    struct page_sums sums;
};

#define AUTO_PAGE_SOURCE CLEANUP(page_source_deinit)

void page_source_init(struct page_source *source, const struct report *report, struct json *json);
void page_source_deinit(struct page_source *source);
/*
 * Empties the sums of a source that differed only in its column. A new source can use them if its
 * column is a multiple of that one, as a CPU profile's time is of its count of samples.
 */
void page_source_take_sums(struct page_source *source, struct page_sums *sums);

/*
 * Each of these writes one member, named `key` or as the function is, of the open object. `chosen`
 * has a flag for each node, or is NULL for all of them.
 */

/* What was loaded, and the options that a URL's parameters start from. */
void page_write_about(struct json *json, const struct dataset *data, const struct options *options);
/* The totals, how to show values, the filters that matched nothing, and the warnings. */
void page_write_scale(const struct page_source *source);
/* The tree, pruned further than `params` asks if it would have more than `max_branches`. */
void page_write_tree(struct page_source *source, const char *key, struct tree_params params,
                     size_t max_branches);
/* As "tree", as much of it as `max_branches` allows. Returns how many branches it has. */
size_t page_write_whole_tree(struct page_source *source, size_t max_branches);
/* The costliest of the chosen nodes by flat, and those by cum. */
void page_write_top(struct page_source *source, const bool *chosen, size_t max_rows);
/* The same, with the heaviest calls into and out of them. */
void page_write_calls(struct page_source *source, const bool *chosen, size_t max_rows,
                      size_t max_edges);
/* What a search weighs, and the call_tree_key()s of the nodes that it found. */
void page_write_search(struct page_source *source, const struct search *search);
/* The function that the chosen node is a part of, if just one is chosen. */
void page_write_function(struct page_source *source, const bool *chosen);

/* For calls.c: the cost of each node. */
const struct cost *page_costs(struct page_source *source);
/* For calls.c: keeps the first `limit` rows by each measure, since the page may sort by either. */
void page_trim_rows(const struct ranking *ranking, size_t limit, index_vec *rows);
/* For calls.c: adds a node's place among the names, its flat and its cum to the open array. */
void page_write_cost(struct page_source *source, uint32_t node, const struct cost *cost);
