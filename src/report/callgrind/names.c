#include "report/callgrind/names.h"

#include "util/text.h"

/* A vertex's tag is one of these, and a number. It is TAG_PLAIN for one that is not shown. */
enum {
    TAG_PLAIN,
    TAG_LEADER,  /* the vertex whose name it shares */
    TAG_ORDINAL, /* its place among its namesakes, from 1; or 0 until they are counted */
    TAG_NUMBER,  /* that of its name, which has been written */
    TAG_BITS = 2,
};

static uint32_t tag_of(uint32_t kind, uint32_t number)
{
    return number << TAG_BITS | kind;
}

static uint32_t tag_kind(uint32_t tag)
{
    return tag & ((1 << TAG_BITS) - 1);
}

/* The functions that have one name and one file. */
struct namesakes {
    string_id name;
    uint32_t count;
    bool has_double; /* another file has as many of that name, which are then spelled alike */
};

struct node_name {
    uint32_t namesakes, routine;
};

/* What tells namesakes apart, besides their parents. */
struct identity {
    uint32_t namesakes;
    string_id object;
    int32_t start_line;
};

static void write_number(struct out *out, struct str field, uint32_t number)
{
    out_str(out, field);
    out_char(out, '(');
    out_uint(out, number, 0);
    out_char(out, ')');
}

/* A reader would take an empty file for the caller's. */
static struct str text_of(const struct pool *strings, string_id name)
{
    return name ? pool_get(strings, name) : STR("???");
}

void write_name(struct out *out, struct str field, struct numbering *numbering,
                const struct pool *strings, string_id name)
{
    while (numbering->numbers.len <= name)
        vec_push(&numbering->numbers, 0);
    uint32_t *number = &numbering->numbers.items[name];
    const bool is_new = !*number;
    if (is_new)
        *number = ++numbering->count;
    write_number(out, field, *number);
    if (is_new) {
        out_char(out, ' ');
        out_text(out, text_of(strings, name));
    }
    out_char(out, '\n');
}

static void group_nodes(struct function_names *names)
{
    CLEANUP(key_set_deinit) struct key_set groups = {0};
    CLEANUP(table_deinit) struct table table = {0};
    AUTO_VEC VEC(struct identity) identities = {0};
    vec_reserve(&identities, 1);
    struct node_name *next = names->node_names;
    vec_for_each (node, &names->nodes->list) {
        const struct identity identity = {key_set_add(&groups, key_of_pair(node->name, node->file)),
                                          node->object, node->start_line};
        if (identity.namesakes == names->namesakes.len)
            vec_push(&names->namesakes, (struct namesakes){node->name});
        *next++ =
            (struct node_name){identity.namesakes, table_intern(&table, &identities, &identity)};
    }
    names->leaders = new_index_map(identities.len);
}

void function_names_init(struct function_names *names, struct nodes *nodes,
                         const index_vec *vertex_nodes, const index_vec *shown)
{
    if (vertex_nodes->len > UINT32_MAX >> (TAG_BITS + 1))
        out_of_memory();
    *names = (struct function_names){nodes, vertex_nodes->items,
                                     mem_zeroed(vertex_nodes->len, sizeof *names->tags),
                                     mem_alloc(nodes->list.len, sizeof *names->node_names)};
    group_nodes(names);
    vec_for_each (vertex, shown)
        names->tags[*vertex] = TAG_ORDINAL;
}

void function_names_deinit(struct function_names *names)
{
    free(names->tags);
    free(names->node_names);
    vec_deinit(&names->namesakes);
    free(names->leaders);
    vec_deinit(&names->numbering.numbers);
}

static struct node_name name_of(const struct function_names *names, uint32_t vertex)
{
    return names->node_names[names->vertex_nodes[vertex]];
}

void function_names_join(struct function_names *names, struct span family)
{
    for (uint32_t vertex = family.first; vertex < family.first + family.count; vertex++) {
        uint32_t *leader = &names->leaders[name_of(names, vertex).routine];
        if (names->tags[vertex] == TAG_PLAIN)
            continue;
        if (*leader - family.first < family.count)
            names->tags[vertex] = tag_of(TAG_LEADER, *leader);
        else
            *leader = vertex;
    }
}

/* The tag that has the vertex's name. */
static uint32_t *leading_tag(const struct function_names *names, uint32_t vertex)
{
    const uint32_t tag = names->tags[vertex];
    return &names->tags[tag_kind(tag) == TAG_LEADER ? tag >> TAG_BITS : vertex];
}

void function_names_count(struct function_names *names, const index_vec *shown)
{
    struct namesakes *const all = names->namesakes.items;
    vec_for_each (vertex, shown) {
        uint32_t *tag = leading_tag(names, *vertex);
        if (*tag == TAG_ORDINAL)
            *tag = tag_of(TAG_ORDINAL, ++all[name_of(names, *vertex).namesakes].count);
    }
    CLEANUP(key_set_deinit) struct key_set spellings = {0};
    AUTO_VEC index_vec firsts = {0};
    for (uint32_t i = 0; i < names->namesakes.len; i++) {
        if (all[i].count < 2)
            continue;
        const uint32_t spelling = key_set_add(&spellings, key_of_pair(all[i].name, all[i].count));
        if (spelling >= firsts.len)
            vec_push(&firsts, i);
        else
            all[i].has_double = all[firsts.items[spelling]].has_double = true;
    }
}

static void write_ordinal(struct out *out, uint32_t ordinal, uint32_t count)
{
    out_puts(out, " [");
    out_uint(out, ordinal, 0);
    out_char(out, '/');
    out_uint(out, count, 0);
    out_char(out, ']');
}

/* Keeping every spelled name would take more memory than all else, so only doubles are kept. */
static string_id intern_name(struct pool *strings, const struct namesakes *namesakes,
                             uint32_t ordinal)
{
    AUTO_OUT struct out text = {0};
    out_str(&text, text_of(strings, namesakes->name));
    write_ordinal(&text, ordinal, namesakes->count);
    return pool_intern(strings, out_contents(&text));
}

bool function_names_are_one(const struct function_names *names, uint32_t a, uint32_t b)
{
    return leading_tag(names, a) == leading_tag(names, b);
}

void write_function_name(struct out *out, struct str field, struct function_names *names,
                         uint32_t vertex)
{
    uint32_t *tag = leading_tag(names, vertex);
    if (tag_kind(*tag) == TAG_NUMBER) {
        write_number(out, field, *tag >> TAG_BITS);
        out_char(out, '\n');
        return;
    }
    struct pool *strings = &names->nodes->strings;
    const struct namesakes *namesakes = &names->namesakes.items[name_of(names, vertex).namesakes];
    const uint32_t ordinal = *tag >> TAG_BITS;
    const bool is_plain = *tag == TAG_PLAIN || namesakes->count == 1;
    if (is_plain || namesakes->has_double) {
        const string_id name =
            is_plain ? namesakes->name : intern_name(strings, namesakes, ordinal);
        write_name(out, field, &names->numbering, strings, name);
        *tag = tag_of(TAG_NUMBER, names->numbering.numbers.items[name]);
        return;
    }
    *tag = tag_of(TAG_NUMBER, ++names->numbering.count);
    write_number(out, field, names->numbering.count);
    out_char(out, ' ');
    out_text(out, text_of(strings, namesakes->name));
    write_ordinal(out, ordinal, namesakes->count);
    out_char(out, '\n');
}
