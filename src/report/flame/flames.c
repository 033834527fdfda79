#include "report/flame/flames.h"

#include <math.h>
#include <stdio.h>

#include "profile/names.h"
#include "util/path.h"

enum diff_kind diff_kind_of(const struct view *view)
{
    if (!view->has_negatives)
        return DIFF_NONE;
    const struct profile *p = &view->profile;
    AUTO_FREE bool *is_base = mem_zeroed(p->label_sets.len, sizeof *is_base);
    for (uint32_t set = 0; set < p->label_sets.len; set++)
        for_each_label (label, p, set)
            is_base[set] |= label_is_base(p, label);
    for (size_t i = 0; i < p->samples.len; i++) {
        const int64_t value = sample_weight(view, i).sum;
        if (value && (value < 0) != is_base[p->samples.items[i].labels])
            return DIFF_CHANGES;
    }
    /* The sides of a mean would each need a count of their own. */
    return view->query->mean || pool_find(&p->strings, STR(BASE_LABEL)) == NO_INDEX ? DIFF_CHANGES
                                                                                    : DIFF_SIDES;
}

uint32_t node_color(const struct nodes *nodes, uint32_t index)
{
    /* Of about one lightness, so that no package shouts. */
    static const uint32_t palette[] = {
        0xf4a988, 0xf6bf7a, 0xecd277, 0xcfd985, 0xa8d596, 0x8ad3b4, 0x86cfd3, 0x92c3ec, 0xadb7f2,
        0xc9aeea, 0xe5a9d6, 0xf3a6b4, 0xdcbf9f, 0xb5c9a8, 0xa9bfd2, 0xf8cfa6, 0xd0bcd0,
    };
    const struct node *node = &nodes->list.items[index];
    const struct str name = nodes_string(nodes, node->name);
    struct str package = nodes->view->query->granularity == BY_PACKAGES
                             ? name
                             : name_package(name, nodes_string(nodes, node->file));
    if (str_ends_with(name, STR("_[k]"))) /* how folded stacks mark the kernel's frames */
        package = STR("kernel");
    /* C has no packages, but its names have prefixes: tcp_sendmsg, _IO_file_write. */
    if (!package.len && name.len) {
        size_t length = strspn(name.ptr, "_");
        length += strcspn(name.ptr + length, "_.:( ");
        package = str_take(name, length);
    }
    if (!package.len)
        package = nodes_string(nodes, node->object);
    return palette[stable_hash(package) % COUNT_OF(palette)];
}

uint32_t diff_color(double change)
{
    const uint32_t far = change > 0 ? GREW_COLOR : SHRANK_COLOR;
    const double strength = pow(fabs(change), 0.75);
    uint32_t color = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        const double from = SAME_COLOR >> shift & 0xff, to = far >> shift & 0xff;
        color |= (uint32_t)lround(from + (to - from) * strength) << shift;
    }
    return color;
}

double branch_change(const struct branch *branch)
{
    return (double)branch->cost.cum.sum /
           (double)MAX(MAX(branch_gain(branch), branch->cum_loss), 1);
}

struct str node_short_label(struct nodes *nodes, uint32_t index, struct out *scratch)
{
    const struct node *node = &nodes->list.items[index];
    AUTO_OUT struct out name = {0};
    out_clear(scratch);
    node_write_label(node, name_for_graph(nodes_string(nodes, node->name), &name),
                     node->file ? path_base(nodes_string(nodes, node->file)) : STR(""),
                     nodes_string(nodes, node->object), " ", scratch);
    return out_contents(scratch);
}

struct str node_bare_label(const struct nodes *nodes, uint32_t node, struct str short_label)
{
    const struct str name = nodes_string(nodes, nodes->list.items[node].name);
    struct str rest = short_label, receiver, method;
    if (!str_consume(&rest, path_base(name_package(name, STR("")))) ||
        !(str_consume(&rest, STR(".")) || str_consume(&rest, STR("::"))))
        return short_label;
    const bool is_method = str_starts_with(rest, STR("(*")) &&
                           str_cut(rest, ')', &receiver, &method) && str_consume(&method, STR("."));
    return is_method ? method : rest;
}

struct str profile_title(const struct dataset *data)
{
    const struct profile *p = &data->profile;
    const struct str binary = profile_string(p, p->mappings.items[0].file);
    if (binary.len)
        return path_base(binary);
    return data->subject.runs.len ? path_base(str_of(data->subject.runs.items->name))
                                  : STR("profile");
}

struct quantity format_share(const struct view *view, int64_t value)
{
    const struct quantity padded = format_percent(value, view->total);
    struct quantity share;
    share.len = (uint8_t)snprintf(share.text, sizeof share.text, "%s%.32s",
                                  value < 0 ? "-" : plus_sign(view, value),
                                  str_trim(quantity_str(&padded)).ptr);
    return share;
}
