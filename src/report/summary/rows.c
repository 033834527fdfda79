#include "report/summary/rows.h"

#include <math.h>

#include "encode/markdown.h"
#include "profile/names.h"
#include "report/compare/compare.h"
#include "util/path.h"

enum { FEW_OTHERS = 3 };
/* A line or a callee with less of its function is left out. */
#define NOTABLE_PORTION 0.1

void outline_deinit(struct outline *outline)
{
    vec_deinit(&outline->rows);
    pool_deinit(&outline->texts);
    out_deinit(&outline->note);
    out_deinit(&outline->scratch);
}

/* Keeps copies of the name and of the outline's note, which starts afresh. */
static void add_row(struct outline *outline, struct row row)
{
    row.name = pool_get(&outline->texts, pool_intern(&outline->texts, row.name));
    row.note =
        pool_get(&outline->texts, pool_intern(&outline->texts, out_contents(&outline->note)));
    out_clear(&outline->note);
    vec_push(&outline->rows, row);
}

static struct row valued_row(const struct outline *outline, enum section section, int64_t value,
                             struct str name)
{
    return (struct row){section, .has_value = true, data_value(&outline->s->report, value),
                        percent_in(&outline->s->digest, value), name};
}

static struct str shown_name(struct outline *outline, struct str name)
{
    const bool is_long = outline->format == FORMAT_TEXT && text_width(name) > NAME_WIDTH;
    return is_long || outline->s->report.options->query.short_names
               ? name_shortened(name, &outline->scratch)
               : name;
}

static void add_changes(struct outline *outline)
{
    const struct summary *s = outline->s;
    const struct notation notation = markdown_notation(s->change_notation);
    vec_for_each (row, &s->changes) {
        const struct change *change = compared_change(&s->comparison, *row, MEASURE_FLAT);
        out_printf(&outline->note, "from %s to %s",
                   format_amount(&notation, change_exact_value(change, OLD)).text,
                   format_amount(&notation, change_exact_value(change, NEW)).text);
        const struct move *move = &compared_cause(&s->comparison, *row, MEASURE_FLAT)->move;
        if (move->amount > 0) {
            out_printf(&outline->note, "; %s moved from ",
                       format_amount(&notation, amount_real(move->amount)).text);
            out_str(&outline->note,
                    name_shortened(move_source(&s->comparison, move), &outline->scratch));
        }
        add_row(outline, (struct row){CHANGES, .has_value = true, change_exact_growth(change),
                                      change_percent(change, change_growth(change)),
                                      shown_name(outline, compared_label(&s->comparison, *row))});
    }
}

static void add_runtime(struct outline *outline)
{
    const struct summary *s = outline->s;
    for (enum activity a = ACTIVITY_NONE + 1; s->digest.knows_activities && a < ACTIVITIES; a++) {
        if (fabs(percent_in(&s->digest, s->digest.activities[a])) < 0.05 &&
            fabs(percent_in(&s->old, s->old.activities[a])) < 0.05)
            continue;
        if (s->has_base)
            out_printf(&outline->note, "%.1f%% in the base",
                       percent_in(&s->old, s->old.activities[a]));
        add_row(outline,
                valued_row(outline, RUNTIME, s->digest.activities[a], str_of(activity_name(a))));
    }
}

static bool is_notable(int64_t value, const struct spot *spot)
{
    return fabs((double)value) >= NOTABLE_PORTION * fabs((double)spot->value);
}

/* Adds "in f 60%, g 25%" or "in f" to the note. */
static void note_portions(struct outline *outline, const char *lead, const struct portion *portions,
                          size_t count, const struct spot *spot)
{
    for (size_t i = 0; i < count && is_notable(portions[i].value, spot); i++) {
        out_printf(&outline->note, "%s%s", i ? ", " : outline->note.len ? "; " : "", i ? "" : lead);
        out_str(&outline->note,
                name_shortened(summary_string(outline->s, portions[i].of), &outline->scratch));
        if (portions[i].value != spot->value)
            out_printf(&outline->note, " %.0f%%",
                       100 * (double)portions[i].value / (double)spot->value);
    }
}

static void add_line(struct outline *outline, enum section section, const struct summary_line *line)
{
    const struct str file = path_base(summary_string(outline->s, line->node->file));
    AUTO_FREE char *place = mem_printf("%.*s:%jd", STR_ARG(file), (intmax_t)line->node->line);
    struct row row = valued_row(outline, section, line->value, str_of(place));
    row.is_indented = true;
    row.has_value = !outline->s->digest.is_goroutines;
    out_str(&outline->note, line->source.ptr ? line->source : STR(""));
    add_row(outline, row);
}

static void add_entry(struct outline *outline, enum section section, const struct entry *entry)
{
    const struct summary *s = outline->s;
    const struct spot *spot = entry->spot;
    const int64_t minutes = spot->longest_wait / 60;
    out_str(&outline->note, summary_string(s, spot->state));
    if (minutes)
        out_printf(&outline->note, "%sfor up to %jd minute%s", spot->state ? ", " : "",
                   (intmax_t)minutes, minutes == 1 ? "" : "s");
    if (!spot->state)
        note_portions(outline, "in ", entry->callees, entry->callee_count, spot);
    add_row(outline, valued_row(outline, section, spot->value,
                                shown_name(outline, summary_string(s, spot->function))));
    for (size_t i = 0; i < MIN(entry->line_count, 2) && spot->is_own; i++)
        if (!i || is_notable(entry->lines[i].value, spot))
            add_line(outline, section, &entry->lines[i]);
    note_portions(outline, "", entry->creators, entry->creator_count, spot);
    if (outline->note.len)
        add_row(outline, (struct row){section, .is_indented = true, .name = STR("created by")});
}

static void add_labels(struct outline *outline)
{
    const struct summary *s = outline->s;
    vec_for_each (key, &s->keys) {
        const size_t count = MIN(key->values.count, MOST_PORTIONS);
        for (size_t i = 0; i < count; i++) {
            const struct label_total *value = &s->labels.values.items[key->values.first + i];
            out_puts(&outline->note, i ? ", " : "");
            out_str(&outline->note, text_head(value->value, NAME_WIDTH / 2));
            out_printf(&outline->note, " %.1f%%", percent_in(&s->digest, value->sum));
        }
        if (key->values.count > count)
            out_printf(&outline->note, " and %zu more", key->values.count - count);
        add_row(outline, valued_row(outline, LABELS, key->sum, key->key));
    }
}

/* The rows, and a blank line and a title for each section that has any. */
static size_t outline_height(const struct outline *outline)
{
    unsigned sections = 0;
    vec_for_each (row, &outline->rows)
        sections |= 1U << row->section;
    return outline->rows.len + 2 * (size_t)__builtin_popcount(sections);
}

/* Adds entries while they fit, and are worth a row. */
static void add_entries(struct outline *outline, enum section section, const struct entry *entries,
                        size_t count, size_t height)
{
    for (size_t i = 0; i < count; i++) {
        const size_t before = outline->rows.len;
        if (i && fabs(percent_in(&outline->s->digest, entries[i].spot->value)) < 0.5 &&
            !outline->s->digest.is_goroutines)
            return;
        add_entry(outline, section, &entries[i]);
        if (outline_height(outline) > height) {
            outline->rows.len = before;
            return;
        }
    }
}

void outline_init(struct outline *outline, const struct summary *s, size_t height)
{
    enum { ROOM_FOR_OWN = 8 };
    *outline = (struct outline){s, s->report.options->format};
    pool_init(&outline->texts);
    add_changes(outline);
    add_runtime(outline);
    add_labels(outline);
    const bool has_own = s->own.len;
    add_entries(outline, OTHERS, s->others.items,
                MIN(s->others.len, has_own ? FEW_OTHERS : MOST_SPOTS),
                has_own ? height - MIN(height, ROOM_FOR_OWN) : height);
    add_entries(outline, OWN, s->own.items, s->own.len, height);
}
