/* The JSON that the page draws. types.d.ts describes the same objects for its script. */
#pragma once

#include "encode/json.h"
#include "report/flame/flames.h"

/* What the data is computed from: a report's view, and its nodes. */
struct page_source {
    const struct report *report;
    struct nodes nodes;
    struct json *json;
};

#define AUTO_PAGE_SOURCE CLEANUP(page_source_deinit)

void page_source_init(struct page_source *source, const struct report *report, struct json *json);
void page_source_deinit(struct page_source *source);

/* Each of these writes one member, named `key` or as the function is, of the open object. */

/* What was loaded, and the options that a URL's parameters start from. */
void page_write_about(struct json *json, const struct dataset *data, const struct options *options);
/* The total, how to show values, the filters that matched nothing, and the warnings. */
void page_write_scale(struct json *json, const struct report *report);
/* The tree, pruned further than `params` asks if it would have more than `max_branches`. */
void page_write_tree(struct page_source *source, const char *key, struct tree_params params,
                     size_t max_branches);
/* The costliest nodes by flat and those by cum, of all or of those that `chosen` flags. */
void page_write_top(struct page_source *source, const bool *chosen, size_t max_rows);
/* The cost of the chosen nodes together, each sample counted once. */
void page_write_matched(struct page_source *source, const bool *chosen);
