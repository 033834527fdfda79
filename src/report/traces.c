#include "report/writers.h"

#define RULE "-----------+-------------------------------------------------------\n"

enum { VALUE_WIDTH = 10 };

/* Text that many samples repeat, made once and then copied. */
struct snippets {
    struct out text;
    struct str *made; /* by index; NULL until it is needed */
    struct arena arena;
};

static void snippets_deinit(struct snippets *snippets)
{
    out_deinit(&snippets->text);
    free(snippets->made);
    arena_deinit(&snippets->arena);
}

static void snippet_keep(struct snippets *snippets, size_t index)
{
    snippets->made[index] = arena_copy(&snippets->arena, out_contents(&snippets->text));
    out_clear(&snippets->text);
}

static void write_label_line(const struct view *view, const struct label *first, size_t count,
                             struct out *out)
{
    const struct str key = view_string(view, first->key);
    out_pad(out, text_width(key), VALUE_WIDTH);
    out_text(out, key);
    out_puts(out, ": ");
    for (const struct label *label = first; label < first + count; label++) {
        out_char(out, ' ');
        if (label->text) {
            out_text(out, view_string(view, label->text));
        } else {
            const struct notation notation = notation_of(label_unit(view, label), STR(""));
            out_value(out, &notation, label->number, 0);
        }
    }
    out_char(out, '\n');
}

static struct str labels_text(struct snippets *sets, const struct view *view, uint32_t set)
{
    if (!sets->made[set].ptr) {
        out_label_groups(&sets->text, view, set, true, write_label_line, "");
        out_label_groups(&sets->text, view, set, false, write_label_line, "");
        snippet_keep(sets, set);
    }
    return sets->made[set];
}

/* A frame's whole line, with spaces where the leaf has its value. */
static struct str frame_text(struct snippets *frames, struct nodes *nodes, uint32_t entry)
{
    const size_t index = (size_t)entry_id(entry) * 2 + (entry & ENTRY_INLINED);
    if (unlikely(!frames->made[index].ptr)) {
        out_repeat(&frames->text, ' ', VALUE_WIDTH + 3);
        out_text(&frames->text, nodes_label(nodes, entry_id(entry)));
        out_puts(&frames->text, entry & ENTRY_INLINED ? " (inline)\n" : "\n");
        snippet_keep(frames, index);
    }
    return frames->made[index];
}

bool write_traces(struct report *report, struct error *err)
{
    (void)err;
    const struct view *view = &report->view;
    const struct profile *p = &view->profile;
    struct out *out = report->out;
    struct node_shape shape = report_node_shape(report);
    shape.recorded_paths = true;
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, view, shape);
    CLEANUP(snippets_deinit)
    struct snippets frames = {.made = xcalloc(nodes.list.len * 2, sizeof(struct str))};
    CLEANUP(snippets_deinit)
    struct snippets sets = {.made = xcalloc(p->label_sets.len, sizeof(struct str))};
    AUTO_VEC index_vec stack = {0};
    legend_profile(report, &frames.text);
    out_str(out, frames.text.len ? out_contents(&frames.text) : STR("\n"));
    out_clear(&frames.text);
    for (size_t sample = 0; sample < p->samples.len && !out->write_errno; sample++) {
        stack_expand(&nodes.map, p, sample, &stack);
        if (!stack.len)
            continue;
        out_str(out, STR(RULE));
        out_str(out, labels_text(&sets, view, p->samples.items[sample].labels));
        out_value(out, &report->notation, weight_value(view, sample_weight(view, sample)),
                  VALUE_WIDTH);
        out_str(out, str_drop(frame_text(&frames, &nodes, stack.items[0]), VALUE_WIDTH));
        for (size_t i = 1; i < stack.len; i++)
            out_str(out, frame_text(&frames, &nodes, stack.items[i]));
    }
    out_puts(out, RULE);
    return true;
}
