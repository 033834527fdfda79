/*
 * The names that a picture's script needs, as JSON that names.js unpacks. The rest of its data
 * refers to a name by its place in the list, and the list refers to texts by their place in a pool.
 */
#pragma once

#include "encode/json.h"
#include "query/nodes.h"

struct name_list {
    struct nodes *nodes;
    uint32_t *places; /* by node; NO_INDEX until it is listed */
    index_vec listed;
};

#define AUTO_NAME_LIST CLEANUP(name_list_deinit)

void name_list_init(struct name_list *list, struct nodes *nodes);
void name_list_deinit(struct name_list *list);

/* Lists the node if it is new. PRUNED_NODES has the place -1. */
int64_t name_list_place(struct name_list *list, uint32_t node);

/* Writes the member "names". */
void name_list_write(const struct name_list *list, struct pool *texts, struct json *json);
/* Writes "origins": what a search looks at, for a script that has no server to ask. */
void name_list_write_origins(const struct name_list *list, struct pool *texts, struct json *json);
/* Writes "texts", once all the lists that share the pool have been written. */
void name_list_write_texts(const struct pool *texts, struct json *json);
