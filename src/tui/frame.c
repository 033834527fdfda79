/* What surrounds the pane: the heading, a diff's legend, and the status lines. */
#include "report/flame/flames.h"
#include "tui/explorer.h"

enum { LEAST_WIDTH = 30, LEAST_HEIGHT = 8, MOST_NAME_ROWS = 4 };

/* Each tab is " 1 Flame ". */
static int tab_width(enum pane_id id)
{
    return (int)strlen(panes[id]->title) + 4;
}

enum pane_id tab_at(struct gesture event)
{
    enum pane_id id = 0;
    for (int end = 0; id < PANES && event.column >= (end += tab_width(id));)
        id++;
    return event.row == 0 ? id : PANES;
}

/* What is being shown: "cpu, 52MB of 69MB, by lines, own code". */
static void write_subject(const struct scene *scene, struct out *out)
{
    const struct report *report = &scene->report;
    const struct view *view = &report->view;
    const struct query *query = &scene->options.query;
    out_sample_type(out, view);
    out_char(out, ' ');
    if (view->has_negatives || scene->shown != view->total)
        out_printf(out, "%s of ", shown_value(report, scene->shown).text);
    out_puts(out, format_value(&report->notation, view->total).text);
    if (query->granularity > BY_FUNCTIONS) {
        out_puts(out, ", by ");
        option_format(&scene->options, option_find(STR("granularity")), out);
    }
}

static void draw_heading(const struct explorer *e, struct line_pen line)
{
    for (enum pane_id id = 0; id < PANES; id++)
        put_format(&line,
                   id == e->place.pane ? (struct pen){.style = PEN_REVERSE | PEN_BOLD} : MUTED_PEN,
                   " %d %s ", id + 1, panes[id]->title);
    if (e->round) {
        const struct quantity round = quantity_printf(
            " %s %jd ", e->is_frozen ? "frozen at round" : "round", (intmax_t)e->round);
        put_at_end(&line, e->is_frozen ? MATCH_PEN : MUTED_PEN, quantity_str(&round), 0);
    }
    AUTO_OUT struct out subject = {0};
    write_subject(e->scene, &subject);
    if (e->place.pane == PANE_FLAME && e->scene->options.inverted)
        out_puts(&subject, ", inverted");
    put_text(&line, PLAIN_PEN, STR("  "));
    put_text(&line, BOLD_PEN, out_contents(&subject));
    put_text(&line, PLAIN_PEN, STR("  "));
    put_text(&line, MUTED_PEN, profile_title(e->data));
}

static void draw_legend(const struct explorer *e, struct line_pen line)
{
    const bool sides = e->scene->diff == DIFF_SIDES;
    const bool flame = e->place.pane == PANE_FLAME;
    const struct {
        const char *word;
        double change;
    } entries[] = {{flame && sides ? "gone" : NULL, -1},
                   {"shrank", -0.5},
                   {flame ? "same" : NULL, 0},
                   {"grew", 0.5},
                   {flame && sides ? "new" : NULL, 1}};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const double change = entries[i].change;
        if (entries[i].word)
            put_format(&line, pen_for_change(change), " %s%s ",
                       change > 0   ? "+"
                       : change < 0 ? "-"
                                    : "",
                       entries[i].word);
    }
    if (flame)
        put_format(&line, MUTED_PEN, "  width is %s together",
                   sides ? "the old and the new cost" : "gains and losses");
}

static void put_filters(const struct options *options, struct line_pen *line)
{
    AUTO_OUT struct out value = {0};
    for_each_option (option) {
        out_clear(&value);
        if (option_is_filter(option))
            option_format(options, option, &value);
        if (!value.len)
            continue;
        put_format(line, MUTED_PEN, "%s=", option->name);
        put_text(line, PLAIN_PEN, out_contents(&value));
        put_text(line, PLAIN_PEN, STR("  "));
    }
}

static void draw_prompt(struct explorer *e, struct line_pen line)
{
    const bool searching = e->prompt == PROMPT_SEARCH;
    put_text(&line, BOLD_PEN, searching ? STR("/") : STR("option=value: "));
    line.end--;
    put_name(&line, PLAIN_PEN, out_contents(&e->typed));
    line.end++;
    put_text(&line, (struct pen){.style = PEN_REVERSE}, STR(" "));
}

static void draw_last_line(struct explorer *e, struct line_pen line)
{
    const struct scene *scene = e->scene;
    if (e->prompt) {
        draw_prompt(e, line);
        return;
    }
    put_at_end(&line, MUTED_PEN, STR(" ? keys  q quit"), LEAST_WIDTH);
    if (scene->search.found) {
        const int64_t matched = scene_value(scene, scene->search.weight);
        put_format(&line, MATCH_PEN, "/%s", out_contents(&e->search).ptr);
        put_format(&line, PLAIN_PEN, " matches %s %s  ", shown_value(&scene->report, matched).text,
                   format_share(&scene->report.view, matched).text);
    }
    put_filters(&scene->options, &line);
}

/* Takes as many rows off the bottom of the area as the text needs. */
static void draw_at_bottom(struct area *area, struct pen pen, struct str text)
{
    struct area most = *area;
    most.height = MIN(MOST_NAME_ROWS, area->height / 2);
    put_wrapped(take_bottom(area, put_wrapped(most, pen, text, true)), pen, text, false);
}

static const char *why_empty(const struct explorer *e)
{
    if (!e->data->profile.samples.len)
        return e->data->base.runs.len ? "Nothing differs from the base."
                                      : "The profile has no samples.";
    return e->undo.len
               ? "No samples are left by this sample type and these filters; u undoes a change."
               : "No samples are left by this sample type and these filters; t and f change them.";
}

void explorer_draw(struct explorer *e)
{
    struct area area = screen_area();
    screen_clear();
    if (area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT) {
        put_wrapped(area, PLAIN_PEN, STR("The window is too small."), false);
        screen_show();
        return;
    }
    const struct pane *pane = panes[e->place.pane];
    void *state = explorer_pane_state(e);
    draw_heading(e, line_of(take_top(&area, 1), 0));
    draw_last_line(e, line_of(take_bottom(&area, 1), 0));
    if (e->shows_help) {
        draw_help(area);
        screen_show();
        return;
    }
    if (e->scene->diff != DIFF_NONE)
        draw_legend(e, line_of(take_top(&area, 1), 0));
    struct line_pen costs = line_of(take_bottom(&area, 1), 0);
    pane->describe(e, state, &costs);
    draw_at_bottom(&area, BOLD_PEN,
                   e->node == NO_INDEX ? STR("") : nodes_label(&e->scene->nodes, e->node));
    put_rule(line_of(take_bottom(&area, 1), 0), PLAIN_PEN, STR(""));
    if (e->message.len)
        draw_at_bottom(&area, WARNING_PEN, out_contents(&e->message));
    if (e->scene->has_samples)
        pane->draw(e, state, area);
    else
        put_wrapped(area, MUTED_PEN, str_of(why_empty(e)), false);
    screen_show();
}
