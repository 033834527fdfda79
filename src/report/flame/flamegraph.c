/*
 * -flamegraph: one SVG file. It is complete as a picture, with a tooltip on each frame; its script
 * adds zooming and searching, from the frames and the JSON that follows them.
 */
#include <math.h>

#include "encode/markup.h"
#include "query/search.h"
#include "report/assets.h"
#include "report/flame/flames.h"
#include "report/flame/name_list.h"

/* In pixels. */
enum { WIDTH = 1200, MARGIN = 16, HEADER = 68, FOOTER = 40, ROW = 18, TEXT_INSET = 4 };
enum { FLAME_WIDTH = WIDTH - 2 * MARGIN, BASELINE = ROW - 6, DETAILS = 26 };
#define CHARACTER_WIDTH 6.65
#define THINNEST_FRAME 0.25

enum { MAX_FILE_BYTES = 1900000, USUAL_FRAME_BYTES = 170 };
enum { SHORTEST_LABEL = 3, MAX_NAME_CHARACTERS = 300, MAX_HEADING_CHARACTERS = 150 };
enum { PRUNED_COLOR = 0xe9e9ec };

struct picture {
    const struct report *report;
    struct nodes *nodes;
    enum diff_kind diff;
    const struct call_tree *tree;
    uint32_t rows;
    struct out *out;
    struct out scratch;
};

/* Fills at most `room` columns, the last with an ellipsis if anything was left out. */
static void write_cut(struct out *out, struct str text, size_t room)
{
    const bool fits = text_head(text, room).len == text.len;
    out_markup(out, fits ? text : text_head(text, room - 1));
    out_puts(out, fits ? "" : "\u2026");
}

/* `attribute` runs up to the opening quote. */
static void write_pixels(struct out *out, const char *attribute, double pixels)
{
    const uint64_t hundredths = (uint64_t)llround(pixels * 100);
    const char rest[] = {'.', (char)('0' + hundredths / 10 % 10), (char)('0' + hundredths % 10),
                         '"'};
    out_puts(out, attribute);
    out_uint(out, hundredths / 100, 0);
    out_write(out, rest, sizeof rest);
}

static uint32_t frame_color(const struct picture *p, const struct branch *branch)
{
    if (p->diff != DIFF_NONE)
        return diff_color(branch_change(branch));
    return branch == &p->tree->all        ? SAME_COLOR
           : branch->node == PRUNED_NODES ? PRUNED_COLOR
                                          : node_color(p->nodes, branch->node);
}

static void write_value(const struct picture *p, const char *before, int64_t value)
{
    const struct quantity text = format_value(&p->report->notation, value);
    out_puts(p->out, before);
    out_markup(p->out, quantity_str(&text));
}

static void write_weight(const struct picture *p, const char *before, struct weight weight)
{
    const struct view *view = &p->report->view;
    const int64_t value = weight_value(view, weight);
    out_puts(p->out, before);
    write_value(p, plus_sign(view, value), value);
    out_printf(p->out, " (%s)", format_share(view, value).text);
}

static void write_tooltip(const struct picture *p, const struct branch *branch, struct str name)
{
    out_puts(p->out, "<title>");
    write_cut(p->out, name, MAX_NAME_CHARACTERS);
    write_weight(p, "\n", branch->cost.cum);
    if (p->diff == DIFF_SIDES) {
        write_value(p, ", from ", branch->cum_loss);
        write_value(p, " to ", branch_gain(branch));
    }
    if (branch->cost.flat.sum && !p->report->options->inverted)
        write_weight(p, ", self ", branch->cost.flat);
    out_puts(p->out, branch->inlined ? ", inlined</title>" : "</title>");
}

static struct str fitting_label(struct picture *p, uint32_t node, size_t room)
{
    struct str label = nodes_label(p->nodes, node);
    if (text_width(label) > room)
        label = node_short_label(p->nodes, node, &p->scratch);
    return text_width(label) > room ? node_bare_label(p->nodes, node, label) : label;
}

static void write_frame(struct picture *p, const struct branch *branch, uint32_t row,
                        int64_t offset)
{
    struct out *out = p->out;
    const double scale = FLAME_WIDTH / (double)branch_width(&p->tree->all);
    const double x = MARGIN + (double)offset * scale, width = (double)branch_width(branch) * scale;
    const uint32_t y = HEADER + ROW * row;
    const bool pruned = row && branch->node == PRUNED_NODES;
    const struct str name = !row     ? STR("all")
                            : pruned ? STR("(frames too thin or deep to draw)")
                                     : nodes_label(p->nodes, branch->node);
    const bool vanished = p->diff == DIFF_SIDES && !branch_gain(branch);
    out_printf(out, "<g data-row=\"%u\"%s>", row, vanished ? " class=\"vanished\"" : "");
    write_tooltip(p, branch, name);
    out_puts(out, "<rect");
    write_pixels(out, " x=\"", x);
    write_pixels(out, " width=\"", width);
    out_puts(out, width > 3 ? " stroke=\"#fff\"" : "");
    out_printf(out, " y=\"%u\" height=\"%d\" fill=\"#%06x\"/>", y, ROW - 1, frame_color(p, branch));
    const double room = (width - 2 * TEXT_INSET) / CHARACTER_WIDTH;
    if (room >= SHORTEST_LABEL && !pruned) {
        out_puts(out, "<text");
        write_pixels(out, " x=\"", x + TEXT_INSET);
        out_printf(out, " y=\"%u\">", y + BASELINE);
        write_cut(out, row ? fitting_label(p, branch->node, (size_t)room) : name, (size_t)room);
        out_puts(out, "</text>");
    }
    out_puts(out, "</g>\n");
}

/* The lines of the text reports' legend, run together. */
static void write_subtitle(struct picture *p)
{
    const struct report *report = p->report;
    AUTO_OUT struct out line = {0};
    out_sample_type(&line, &report->view);
    const int64_t kept = view_kept(&report->view), whole = report->view.whole;
    out_puts(&line, " \u00b7 ");
    if (kept != whole)
        out_printf(&line, "%s of ", format_value(&report->notation, kept).text);
    out_puts(&line, format_value(&report->notation, whole).text);
    if (p->diff == DIFF_SIDES)
        out_puts(&line, " in the base");
    else if (report->options->query.time)
        out_puts(&line, " in this stretch");
    else if (kept == whole)
        out_puts(&line, " in all");
    if (report->options->inverted)
        out_puts(&line, " \u00b7 inverted");
    out_clear(&p->scratch);
    legend_filters(report->options, &p->scratch);
    struct str filters = out_contents(&p->scratch), filter;
    for (bool heading = true; str_next_field(&filters, '\n', &filter); heading = false)
        if (!heading && filter.len)
            out_printf(&line, " \u00b7 %.*s", STR_ARG(str_trim(filter)));
    out_printf(p->out, "<text class=\"note\" x=\"%d\" y=\"52\">", MARGIN);
    write_cut(p->out, out_contents(&line), MAX_HEADING_CHARACTERS);
    out_puts(p->out, "</text>\n");
}

static void write_diff_legend(const struct picture *p)
{
    enum { STEPS = 4, SWATCH = 20, LEFT = WIDTH / 2 - SWATCH * (2 * STEPS + 1) / 2, TOP = 21 };
    struct out *out = p->out;
    const bool sides = p->diff == DIFF_SIDES;
    if (sides)
        out_printf(
            out,
            "<pattern id=\"stripes\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\" "
            "patternTransform=\"rotate(45)\"><rect width=\"6\" height=\"6\" fill=\"#%06x\"/>"
            "<rect width=\"3\" height=\"6\" fill=\"#%06x\"/></pattern>\n",
            SHRANK_COLOR, STRIPE_COLOR);
    for (int step = -STEPS; step <= STEPS; step++)
        out_printf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"10\" fill=\"#%06x\"%s/>\n",
                   LEFT + (step + STEPS) * SWATCH, TOP, SWATCH, diff_color((double)step / STEPS),
                   sides && step == -STEPS ? " class=\"vanished\"" : "");
    out_printf(out, "<text class=\"note\" x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
               LEFT - 8, TOP + 9, sides ? "vanished \u00b7 shrank" : "shrank");
    out_printf(out, "<text class=\"note\" x=\"%d\" y=\"%d\">%s</text>\n", WIDTH - LEFT + 8, TOP + 9,
               sides ? "grew \u00b7 new" : "grew");
}

static uint32_t picture_height(const struct picture *p)
{
    return HEADER + p->rows * ROW + FOOTER;
}

static void write_heading(struct picture *p)
{
    struct out *out = p->out;
    const uint32_t height = picture_height(p);
    out_printf(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
               "viewBox=\"0 0 %d %u\">\n<style>\n",
               WIDTH, height, WIDTH, height);
    out_str(out, flamegraph_style);
    out_printf(out, "#frames .match rect { fill: #%06x; }\n", MATCH_COLOR);
    out_printf(out,
               "</style>\n<rect width=\"100%%\" height=\"100%%\" rx=\"8\" fill=\"#fff\"/>\n"
               "<text class=\"heading\" x=\"%d\" y=\"32\">",
               MARGIN);
    write_cut(out, profile_title(p->report->data), MAX_HEADING_CHARACTERS / 4);
    out_puts(out, "</text>\n");
    write_subtitle(p);
    if (p->diff != DIFF_NONE)
        write_diff_legend(p);
    out_printf(out,
               "<text id=\"controls\" x=\"%d\" y=\"32\" text-anchor=\"end\"/>\n"
               "<text id=\"matched\" class=\"note\" x=\"%d\" y=\"52\" text-anchor=\"end\"/>\n",
               WIDTH - MARGIN, WIDTH - MARGIN);
}

/* It comes after the frames, because the script lays it over them when the window is short. */
static void write_footer(const struct picture *p)
{
    const uint32_t top = picture_height(p) - DETAILS;
    out_printf(p->out,
               "<g id=\"footer\"><rect y=\"%u\" width=\"100%%\" height=\"%d\" rx=\"8\" "
               "fill=\"#fff\"/><text id=\"details\" x=\"%d\" y=\"%u\">%s</text></g>\n",
               top, DETAILS, MARGIN, top + DETAILS / 2 + 4,
               branch_width(&p->tree->all) ? "" : "No samples");
}

static void write_frame_data(const struct branch *branch, struct name_list *names,
                             struct json *json)
{
    if (!branch_width(branch))
        return;
    const struct weight weight = branch->cost.cum;
    const int64_t denominator = view_counts(names->nodes->view)->denominator;
    json_open(json, NULL, '[');
    json_int(json, NULL, name_list_place(names, branch->node));
    json_int(json, NULL, weight.sum);
    if (weight.count)
        json_double(json, NULL, (double)weight.count / (double)denominator);
    json_close(json, ']');
}

/* A function may be called from so many places that most of its frames are too thin to draw. */
static void write_totals(const struct name_list *names, struct json *json)
{
    const struct nodes *nodes = names->nodes;
    AUTO_FREE struct cost *costs = stack_costs(nodes->view, &nodes->map, nodes->list.len);
    json_open(json, "totals", '[');
    vec_for_each (node, &names->listed)
        json_int(json, NULL, costs[*node].cum.sum);
    json_close(json, ']');
}

/* `SvgData` in page/types.d.ts. */
static void write_script_data(struct picture *p)
{
    AUTO_NAME_LIST struct name_list names;
    name_list_init(&names, p->nodes);
    CLEANUP(pool_deinit) struct pool texts;
    pool_init(&texts);
    out_clear(&p->scratch);
    struct json json = {.out = &p->scratch};
    json_open(&json, NULL, '{');
    json_int(&json, "textInset", TEXT_INSET);
    json_int(&json, "baseline", BASELINE);
    json_double(&json, "characterWidth", CHARACTER_WIDTH);
    json_int(&json, "shortestLabel", SHORTEST_LABEL);
    json_string(&json, "searchRule", STR(SEARCH_RULE));
    json_int(&json, "total", p->report->view.total);
    json_bool(&json, "isDiff", p->diff != DIFF_NONE);
    json_open(&json, "frames", '[');
    write_frame_data(&p->tree->all, &names, &json);
    for (AUTO_TREE_WALK struct tree_walk walk = {p->tree}; tree_walk_next(&walk);)
        write_frame_data(walk.branch, &names, &json);
    json_close(&json, ']');
    if (p->tree->pruned && p->diff == DIFF_NONE && !p->report->options->query.mean)
        write_totals(&names, &json);
    name_list_write(&names, &texts, &json);
    name_list_write_origins(&names, &texts, &json);
    name_list_write_texts(&texts, &json);
    json_close(&json, '}');
    out_puts(p->out, "<metadata id=\"data\">");
    out_markup(p->out, out_contents(&p->scratch));
    out_puts(p->out, "</metadata>\n");
}

static void draw(struct picture *p)
{
    const struct call_tree *tree = p->tree;
    p->rows = 1;
    for (AUTO_TREE_WALK struct tree_walk walk = {tree}; tree_walk_next(&walk);)
        p->rows = MAX(p->rows, walk.depth + 2);
    write_heading(p);
    out_puts(p->out, "<g id=\"frames\">\n");
    if (branch_width(&tree->all))
        write_frame(p, &tree->all, 0, 0);
    for (AUTO_TREE_WALK struct tree_walk walk = {tree};
         tree_walk_next(&walk) && p->out->len <= MAX_FILE_BYTES;)
        if (branch_width(walk.branch))
            write_frame(p, walk.branch, walk.depth + 1, walk.offset);
    out_puts(p->out, "</g>\n");
    write_footer(p);
    write_script_data(p);
    out_puts(p->out, "<script><![CDATA[\n");
    out_str(p->out, flamegraph_script);
    out_puts(p->out, "]]></script>\n</svg>\n");
}

bool write_flamegraph(struct report *report, struct error *err)
{
    (void)err;
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, &report->view, report_node_shape(report));
    AUTO_CALL_TREE struct call_tree tree;
    call_tree_init(&tree, &nodes,
                   (struct tree_params){report->options->inverted,
                                        .least_share = THINNEST_FRAME / FLAME_WIDTH,
                                        .max_depth = MAX_FLAME_DEPTH});
    AUTO_OUT struct out svg = {0};
    struct picture p = {report, &nodes, diff_kind_of(&report->view), &tree, .out = &svg};
    /* How large the file gets depends on the names, so the way to be sure is to draw it. */
    for (size_t frames = tree.branches.len;; frames = call_tree_coarsen(&tree)) {
        if (frames > MAX_FILE_BYTES / USUAL_FRAME_BYTES)
            continue;
        out_clear(&svg);
        draw(&p);
        if (svg.len <= MAX_FILE_BYTES)
            break;
    }
    out_str(report->out, out_contents(&svg));
    out_deinit(&p.scratch);
    return true;
}
