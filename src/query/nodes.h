/* The rows of a report: a view's frames, grouped at one granularity. */
#pragma once

#include "query/stacks.h"
#include "util/out.h"

/* What the granularity leaves out is zero. The strings are in the table's pool. */
struct node {
    uint64_t address;
    int64_t line;
    int32_t column, start_line;
    string_id name, file, object;
    uint32_t zero; /* no padding, so that nodes can be hashed and compared as bytes */
};

struct node_shape {
    enum granularity granularity;
    bool with_objects;   /* functions of one name differ by binary and start line */
    bool recorded_paths; /* ignore trim_path and source_path */
};

struct nodes {
    const struct view *view;
    struct pool strings; /* the view's, and more */
    VEC(struct node) list;
    struct stack_map map; /* from the view's locations to indices in `list` */
    struct str *labels;   /* made on demand by nodes_label() */
    struct arena label_text;
    struct out scratch;
};

#define AUTO_NODES CLEANUP(nodes_deinit)

void nodes_init(struct nodes *nodes, const struct view *view, struct node_shape shape);
/* Accepts all zeros. */
void nodes_deinit(struct nodes *nodes);

static inline struct str nodes_string(const struct nodes *nodes, string_id id)
{
    return pool_get(&nodes->strings, id);
}

/* What a report calls the node, unescaped: "main.work /src/main.go:12". */
struct str nodes_label(struct nodes *nodes, uint32_t node);
/* Writes a label from the node's numbers and the given texts, with `separator` between parts. */
void node_write_label(const struct node *node, struct str name, struct str file, struct str object,
                      const char *separator, struct out *out);
/* The order of labels, which breaks ties between equal values. */
int nodes_compare(struct nodes *nodes, uint32_t a, uint32_t b);

/* How a function is shown: its name under -short_names, and its file, trimmed and cleaned. */
struct str query_function_name(const struct query *query, struct str name, struct out *scratch);
struct str query_file_name(const struct query *query, struct str file, struct out *scratch);
