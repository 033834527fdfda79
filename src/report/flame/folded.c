/* -folded: "root;caller;leaf 120", or "root;caller;leaf OLD NEW" for a diff. */
#include "input/folded/folded.h"
#include "report/data.h"
#include "report/flame/flames.h"

static void write_count(const struct report *report, int64_t value, struct out *out)
{
    out_char(out, ' ');
    if (report->notation.factor == 1) {
        out_int(out, value, 0);
        return;
    }
    out_amount(out, data_value(report, value), 9); /* the format has no exponents */
}

static void write_stack(const struct report *report, struct str path, const struct branch *branch,
                        struct out *out)
{
    const int64_t value = weight_value(&report->view, branch->cost.flat);
    const int64_t loss = report->options->query.mean ? -MIN(value, 0) : branch->flat_loss;
    if (!value && !loss)
        return;
    out_str(out, path);
    if (report->view.has_negatives)
        write_count(report, loss, out);
    write_count(report, value + loss, out);
    out_char(out, '\n');
}

/* Whether a reader would take a name for a comment, or for a function with its place. */
static bool has_misleading_name(struct nodes *nodes)
{
    AUTO_OUT struct out line = {0};
    for (uint32_t node = 0; node < nodes->list.len; node++) {
        const struct str label = nodes_label(nodes, node);
        out_clear(&line);
        out_str(&line, label);
        out_puts(&line, " 1");
        if (folded_is_comment(out_contents(&line)) || folded_parse_frame(label).file.len)
            return true;
    }
    return false;
}

struct folder {
    const struct report *report;
    struct nodes *nodes;
    struct str *frames;   /* by node: its label as the format allows it, made on demand */
    struct arena escaped; /* those of them that differ from their labels */
    struct out path;
    VEC(size_t) lengths; /* of the path, at each depth */
    struct out head;     /* the first lines, held until it is known what must come before them */
    struct out *out;     /* `head`, and then the report's */
};

/* Some tools complain of a comment, so there is one only where the text would be misread. */
static void release_head(struct folder *f)
{
    const bool is_diff = f->report->view.has_negatives;
    const struct str head = out_contents(&f->head);
    const struct format *read_as =
        format_detect(str_take(head, FORMAT_HEAD_SIZE), &(struct error){0});
    f->out = f->report->out;
    if (read_as != (is_diff ? &folded_diff_format : &folded_format) ||
        has_misleading_name(f->nodes))
        out_puts(f->out, is_diff ? FOLDED_DIFF_DECLARATION "\n" : FOLDED_DECLARATION "\n");
    out_str(f->out, head);
}

static struct str escape_frame(struct folder *f, struct str label)
{
    AUTO_OUT struct out text = {0};
    out_text(&text, label);
    char *const end = text.data + text.len;
    for (char *at = text.data; (at = memchr(at, ';', (size_t)(end - at)));)
        *at = ':';
    const struct str frame = out_contents(&text);
    return str_equal(frame, label) ? label : arena_copy(&f->escaped, frame);
}

static void fold_branch(void *context, struct visit visit)
{
    struct folder *f = context;
    const struct branch *branch = visit.branch;
    struct str *frame = &f->frames[branch->node];
    if (!frame->ptr)
        *frame = escape_frame(f, nodes_label(f->nodes, branch->node));
    f->lengths.len = visit.depth;
    f->path.len = visit.depth ? vec_last(&f->lengths) : 0;
    if (visit.depth)
        out_char(&f->path, ';');
    out_str(&f->path, *frame);
    vec_push(&f->lengths, f->path.len);
    if (!branch->cost.flat.sum && !branch->flat_loss)
        return;
    write_stack(f->report, out_contents(&f->path), branch, f->out);
    if (f->out == &f->head && f->head.len >= FORMAT_HEAD_SIZE)
        release_head(f);
}

bool write_folded(struct report *report, struct error *err)
{
    (void)err;
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, &report->view, report_node_shape(report));
    AUTO_FREE struct str *frames = mem_zeroed(nodes.list.len, sizeof *frames);
    struct folder f = {report, &nodes, frames, .out = &f.head};
    const struct branch all =
        call_tree_visit(&nodes, report->options->inverted, VISIT_WIDEST_FIRST, fold_branch, &f);
    write_stack(report, STR(FOLDED_NO_STACK), &all, f.out);
    if (f.out == &f.head)
        release_head(&f);
    arena_deinit(&f.escaped);
    out_deinit(&f.path);
    out_deinit(&f.head);
    vec_deinit(&f.lengths);
    return true;
}
