/* The small boxes under a vertex: its heaviest label sets and, under each, its allocation sizes. */
#include <math.h>
#include <stdio.h>

#include "report/dot.h"

enum { MAX_TAG_LENGTH = 4000 };

/* A tag, or several sizes drawn as one. */
struct box {
    struct str name;
    const struct tag *tag;
    struct cost cost;
};

typedef VEC(struct box) box_vec;

struct tag_drawing {
    const struct report *report;
    struct nodes *nodes;
    const struct tag *first, *end;
    bool by_flat; /* a vertex with callees shows its own cost; one without shows what lies below it
                   */
    bool drew;
};

/* Names are in the order of their DOT text, in which a line break starts with a backslash. */
static int compare_names(struct str a, struct str b)
{
    for (size_t i = 0; i < MIN(a.len, b.len); i++)
        if (a.ptr[i] != b.ptr[i])
            return COMPARE(a.ptr[i] == '\n' ? '\\' : (uint8_t)a.ptr[i],
                           b.ptr[i] == '\n' ? '\\' : (uint8_t)b.ptr[i]);
    return COMPARE(a.len, b.len);
}

static int compare_boxes(const void *left, const void *right, void *context)
{
    const struct box *a = left, *b = right;
    const struct tag_drawing *d = context;
    int order = d->by_flat ? 0 : COMPARE(magnitude(b->cost.cum.sum), magnitude(a->cost.cum.sum));
    if (!order)
        order = COMPARE(magnitude(b->cost.flat.sum), magnitude(a->cost.flat.sum));
    return order ? order : compare_names(a->name, b->name);
}

static void write_box(struct tag_drawing *d, const char *parent, const char *id,
                      const struct box *box, bool dots_for_cum)
{
    const struct view *view = &d->report->view;
    struct out *out = d->report->out;
    const int64_t flat = weight_value(view, box->cost.flat);
    const int64_t value = d->by_flat ? flat : weight_value(view, box->cost.cum);
    if (!value)
        return;
    AUTO_OUT struct out escaped = {0};
    out_dot_text(&escaped, str_of(format_value(&d->report->notation, value).text), "");
    const char *shown = out_contents(&escaped).ptr;
    out_printf(out, "%s [label = \"", id);
    out_dot_text(out, str_take(box->name, MAX_TAG_LENGTH), "\\n");
    out_printf(out, "\" id=\"%s\" fontsize=8 shape=box3d tooltip=\"%s\"]\n", id, shown);
    out_printf(out, "%s -> %s [label=\" %s\" weight=100 tooltip=\"%s\" labeltooltip=\"%s\"%s]\n",
               parent, id, shown, shown, shown,
               dots_for_cum && value != flat ? " style=\"dotted\"" : "");
    d->drew = true;
}

static double size_of(const struct tag_drawing *d, const struct tag *tag)
{
    const struct unit *unit = unit_find(label_unit(&d->report->view, tag->size_label));
    return (double)tag->size_label->number * (unit ? unit->size : 1);
}

static void write_size(const struct tag_drawing *d, const struct tag *tag, struct out *out)
{
    const struct notation notation =
        notation_of(label_unit(&d->report->view, tag->size_label), STR(""));
    out_value(out, &notation, tag->size_label->number, 0);
}

/* Folds each lighter size into the nearest of the heaviest few, which become ranges. */
static void fold_sizes(const struct tag_drawing *d, box_vec *boxes)
{
    const struct tag *least[MAX_TAG_BOXES], *most[MAX_TAG_BOXES];
    for (size_t i = 0; i < MAX_TAG_BOXES; i++)
        least[i] = most[i] = boxes->items[i].tag;
    for (const struct box *box = boxes->items + MAX_TAG_BOXES; box < boxes->items + boxes->len;
         box++) {
        const double size = size_of(d, box->tag);
        size_t nearest = 0;
        for (size_t i = 1; i < MAX_TAG_BOXES; i++)
            if (fabs(size - size_of(d, boxes->items[i].tag)) <
                fabs(size - size_of(d, boxes->items[nearest].tag)))
                nearest = i;
        least[nearest] = size < size_of(d, least[nearest]) ? box->tag : least[nearest];
        most[nearest] = size > size_of(d, most[nearest]) ? box->tag : most[nearest];
        weight_add_clamped(&boxes->items[nearest].cost.flat, box->cost.flat);
        weight_add_clamped(&boxes->items[nearest].cost.cum, box->cost.cum);
    }
    boxes->len = MAX_TAG_BOXES;
    for (size_t i = 0; i < MAX_TAG_BOXES; i++) {
        AUTO_OUT struct out name = {0};
        write_size(d, least[i], &name);
        if (most[i] != least[i]) {
            out_puts(&name, "..");
            write_size(d, most[i], &name);
        }
        boxes->items[i].name = arena_copy(&d->nodes->label_text, out_contents(&name));
    }
    vec_sort(boxes, compare_boxes, d);
}

static void write_sizes(struct tag_drawing *d, string_id labels, const char *parent)
{
    AUTO_VEC box_vec boxes = {0};
    for (const struct tag *tag = d->first; tag < d->end; tag++)
        if (tag->size && tag->labels == labels)
            vec_push(&boxes, (struct box){nodes_string(d->nodes, tag->size), tag, tag->cost});
    vec_sort(&boxes, compare_boxes, d);
    if (boxes.len > MAX_TAG_BOXES)
        fold_sizes(d, &boxes);
    for (size_t i = 0; i < boxes.len; i++) {
        AUTO_FREE char *id = mem_printf("N%s_%zu", parent, i);
        write_box(d, parent, id, &boxes.items[i], true);
    }
}

bool write_dot_tags(const struct report *report, const struct graph *graph, uint32_t vertex,
                    uint32_t id)
{
    const uint32_t *bounds = graph->tag_starts + vertex;
    if (bounds[0] == bounds[1])
        return false;
    struct tag_drawing d = {report, graph->nodes, graph->tags.items + bounds[0],
                            graph->tags.items + bounds[1],
                            .by_flat = graph_has_callees(graph, vertex)};
    AUTO_VEC box_vec boxes = {0};
    for (const struct tag *tag = d.first; tag < d.end; tag++)
        if (!tag->size)
            vec_push(&boxes, (struct box){nodes_string(d.nodes, tag->labels), tag, tag->cost});
    vec_sort(&boxes, compare_boxes, &d);
    AUTO_FREE char *parent = mem_printf("N%u", id);
    for (size_t i = 0; i < MIN(boxes.len, MAX_TAG_BOXES); i++) {
        const struct box *box = &boxes.items[i];
        AUTO_FREE char *box_id = mem_printf("%s_%zu", parent, i);
        write_box(&d, parent, box_id, box, false);
        if (weight_value(&report->view, d.by_flat ? box->cost.flat : box->cost.cum))
            write_sizes(&d, box->tag->labels, box_id);
    }
    write_sizes(&d, 0, parent);
    return d.drew;
}
