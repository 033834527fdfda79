/* -folded: "root;caller;leaf 120", or "root;caller;leaf OLD NEW" for a diff. */
#include "report/flame/flames.h"

static void append_frame(struct out *path, struct str label)
{
    const size_t start = path->len;
    out_text(path, label);
    char *const end = path->data + path->len;
    for (char *at = path->data + start; (at = memchr(at, ';', (size_t)(end - at)));)
        *at = ':';
}

static void write_count(const struct report *report, int64_t value)
{
    struct out *out = report->out;
    out_char(out, ' ');
    if (report->notation.factor == 1) {
        out_int(out, value, 0);
        return;
    }
    /* The format has no exponents. */
    AUTO_FREE char *text =
        mem_printf("%.9Lf", (long double)value / view_column(&report->view)->denominator /
                                report->options->divide_by);
    size_t length = strlen(text);
    while (text[length - 1] == '0')
        length--;
    out_write(out, text, length - (text[length - 1] == '.'));
}

static void write_stack(const struct report *report, struct str path, const struct branch *branch)
{
    const int64_t value = weight_value(&report->view, branch->cost.flat);
    const int64_t loss = report->options->query.mean ? -MIN(value, 0) : branch->flat_loss;
    if (!value && !loss)
        return;
    out_str(report->out, path);
    if (report->view.has_negatives)
        write_count(report, loss);
    write_count(report, value + loss);
    out_char(report->out, '\n');
}

bool write_folded(struct report *report, struct error *err)
{
    (void)err;
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, &report->view, report_node_shape(report));
    AUTO_CALL_TREE struct call_tree tree;
    call_tree_init(&tree, &nodes, (struct tree_params){.inverted = report->options->inverted});
    AUTO_OUT struct out path = {0};
    AUTO_VEC VEC(size_t) lengths = {0}; /* of the path, at each depth */
    vec_reserve(&lengths, 1);
    for (AUTO_TREE_WALK struct tree_walk walk = {&tree}; tree_walk_next(&walk);) {
        lengths.len = walk.depth;
        path.len = lengths.len ? vec_last(&lengths) : 0;
        if (lengths.len)
            out_char(&path, ';');
        append_frame(&path, nodes_label(&nodes, walk.branch->node));
        vec_push(&lengths, path.len);
        write_stack(report, out_contents(&path), walk.branch);
    }
    write_stack(report, STR("[no stack]"), &tree.all);
    return true;
}
