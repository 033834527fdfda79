/* -folded: "root;caller;leaf 120", or "root;caller;leaf OLD NEW" for a diff. */
#include "input/folded/folded.h"
#include "report/flame/flames.h"

static void append_frame(struct out *path, struct str label)
{
    const size_t start = path->len;
    out_text(path, label);
    char *const end = path->data + path->len;
    for (char *at = path->data + start; (at = memchr(at, ';', (size_t)(end - at)));)
        *at = ':';
}

static void write_count(const struct report *report, int64_t value, struct out *out)
{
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

/* Stops once there are `limit` bytes in `out`. */
static void write_stacks(const struct report *report, struct nodes *nodes,
                         const struct call_tree *tree, size_t limit, struct out *out)
{
    AUTO_OUT struct out path = {0};
    AUTO_VEC VEC(size_t) lengths = {0}; /* of the path, at each depth */
    vec_reserve(&lengths, 1);
    for (AUTO_TREE_WALK struct tree_walk walk = {tree};
         out->len < limit && tree_walk_next(&walk);) {
        lengths.len = walk.depth;
        path.len = lengths.len ? vec_last(&lengths) : 0;
        if (lengths.len)
            out_char(&path, ';');
        append_frame(&path, nodes_label(nodes, walk.branch->node));
        vec_push(&lengths, path.len);
        write_stack(report, out_contents(&path), walk.branch, out);
    }
    write_stack(report, STR(FOLDED_NO_STACK), &tree->all, out);
}

/* Whether a reader would take a name for a comment, or for a function with its place. */
static bool has_misleading_name(struct nodes *nodes)
{
    for (uint32_t node = 0; node < nodes->list.len; node++) {
        const struct str label = nodes_label(nodes, node);
        if (str_starts_with(skip_blanks(label), STR("#")) || folded_parse_frame(label).file.len)
            return true;
    }
    return false;
}

bool write_folded(struct report *report, struct error *err)
{
    (void)err;
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, &report->view, report_node_shape(report));
    AUTO_CALL_TREE struct call_tree tree;
    call_tree_init(&tree, &nodes, (struct tree_params){.inverted = report->options->inverted});
    AUTO_OUT struct out head = {0};
    write_stacks(report, &nodes, &tree, FORMAT_HEAD_SIZE, &head);
    /* Some tools complain of a comment, so there is one only where the text would be misread. */
    const bool is_diff = report->view.has_negatives;
    const struct format *read_as =
        format_detect(str_take(out_contents(&head), FORMAT_HEAD_SIZE), &(struct error){0});
    if (read_as != (is_diff ? &folded_diff_format : &folded_format) || has_misleading_name(&nodes))
        out_puts(report->out, is_diff ? FOLDED_DIFF_DECLARATION "\n" : FOLDED_DECLARATION "\n");
    write_stacks(report, &nodes, &tree, SIZE_MAX, report->out);
    return true;
}
