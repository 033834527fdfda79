/* -traces, as text and as JSON. */
#include "report/data.h"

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

/* Lengths vary at random, so it is quicker to copy a fixed size and drop the excess. */
static ALWAYS_INLINE void write_snippet(struct out *out, struct str snippet)
{
    if (unlikely(snippet.len > ARENA_PADDING)) {
        out_str(out, snippet);
        return;
    }
    out_write(out, snippet.ptr, ARENA_PADDING);
    out->len -= ARENA_PADDING - snippet.len;
}

static void write_label_line(const struct view *view, const struct label *first, size_t count,
                             struct out *out)
{
    const struct str key = view_string(view, first->key);
    out_pad(out, text_length(key), VALUE_WIDTH);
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

/* The index of an entry's snippet. */
static size_t frame_index(uint32_t entry)
{
    return (size_t)entry_id(entry) * 2 + (entry & ENTRY_INLINED);
}

/* A frame's whole line, with spaces where the leaf has its value. */
static void make_frame_text(struct snippets *frames, struct nodes *nodes, uint32_t entry)
{
    out_repeat(&frames->text, ' ', VALUE_WIDTH + 3);
    out_text(&frames->text, nodes_label(nodes, entry_id(entry)));
    out_puts(&frames->text, entry & ENTRY_INLINED ? " (inline)\n" : "\n");
    snippet_keep(frames, frame_index(entry));
}

static ALWAYS_INLINE struct str frame_text(struct snippets *frames, struct nodes *nodes,
                                           uint32_t entry)
{
    if (unlikely(!frames->made[frame_index(entry)].ptr))
        make_frame_text(frames, nodes, entry);
    return frames->made[frame_index(entry)];
}

struct traces {
    struct nodes nodes;
    struct snippets frames, sets;
    index_vec stack;
};

static void traces_init(struct traces *t, const struct report *report)
{
    struct node_shape shape = report_node_shape(report);
    shape.recorded_paths = true;
    *t = (struct traces){0};
    nodes_init(&t->nodes, &report->view, shape);
    t->frames.made = mem_zeroed(t->nodes.list.len * 2, sizeof(struct str));
    t->sets.made = mem_zeroed(report->view.profile.label_sets.len, sizeof(struct str));
}

static void traces_deinit(struct traces *t)
{
    nodes_deinit(&t->nodes);
    snippets_deinit(&t->frames);
    snippets_deinit(&t->sets);
    vec_deinit(&t->stack);
}

bool write_traces(struct report *report, struct error *err)
{
    (void)err;
    const struct view *view = &report->view;
    const struct profile *p = &view->profile;
    struct out *out = report->out;
    CLEANUP(traces_deinit) struct traces t;
    traces_init(&t, report);
    AUTO_OUT struct out legend = {0};
    legend_profile(report, &legend);
    out_str(out, legend.len ? out_contents(&legend) : STR("\n"));
    for (size_t sample = 0; sample < p->samples.len && !out->write_errno; sample++) {
        stack_expand(&t.nodes.map, p, sample, &t.stack);
        if (!t.stack.len)
            continue;
        out_str(out, STR(RULE));
        write_snippet(out, labels_text(&t.sets, view, p->samples.items[sample].labels));
        out_value(out, &report->notation, weight_value(view, sample_weight(view, sample)),
                  VALUE_WIDTH);
        out_str(out, str_drop(frame_text(&t.frames, &t.nodes, t.stack.items[0]), VALUE_WIDTH));
        for (size_t i = 1; i < t.stack.len; i++)
            write_snippet(out, frame_text(&t.frames, &t.nodes, t.stack.items[i]));
    }
    out_puts(out, RULE);
    return true;
}

static struct str labels_json(struct snippets *sets, const struct view *view, uint32_t set)
{
    if (sets->made[set].ptr)
        return sets->made[set];
    struct json json = {.out = &sets->text};
    json_open(&json, NULL, '[');
    for_each_label (label, &view->profile, set) {
        json_open(&json, NULL, '{');
        json_string(&json, "key", view_string(view, label->key));
        if (label->text) {
            json_string(&json, "value", view_string(view, label->text));
        } else {
            json_int(&json, "value", label->number);
            json_string(&json, "unit", label_unit(view, label));
        }
        json_close(&json, '}');
    }
    json_close(&json, ']');
    snippet_keep(sets, set);
    return sets->made[set];
}

static struct str frame_json(struct snippets *frames, struct nodes *nodes, uint32_t entry)
{
    const size_t index = frame_index(entry);
    if (unlikely(!frames->made[index].ptr)) {
        struct json json = {.out = &frames->text};
        json_open(&json, NULL, '{');
        data_node(&json, nodes, entry_id(entry));
        if (entry & ENTRY_INLINED)
            json_bool(&json, "inlined", true);
        json_close(&json, '}');
        snippet_keep(frames, index);
    }
    return frames->made[index];
}

bool write_traces_json(struct report *report, struct error *err)
{
    (void)err;
    const struct view *view = &report->view;
    const struct profile *p = &view->profile;
    CLEANUP(traces_deinit) struct traces t;
    traces_init(&t, report);
    struct json json = data_begin_report(report, "traces");
    json_open(&json, "samples", '[');
    for (size_t sample = 0; sample < p->samples.len && !json.out->write_errno; sample++) {
        stack_expand(&t.nodes.map, p, sample, &t.stack);
        if (!t.stack.len)
            continue;
        json_open(&json, NULL, '{');
        json_number(&json, "value",
                    data_value(report, weight_value(view, sample_weight(view, sample))));
        json_verbatim(&json, "labels", labels_json(&t.sets, view, p->samples.items[sample].labels));
        json_open(&json, "stack", '[');
        vec_for_each (entry, &t.stack)
            json_verbatim(&json, NULL, frame_json(&t.frames, &t.nodes, *entry));
        json_close(&json, ']');
        json_close(&json, '}');
    }
    json_close(&json, ']');
    data_end(&json, report->data);
    return true;
}
