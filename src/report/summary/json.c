#include <math.h>

#include "report/compare/compare.h"
#include "report/summary/summary.h"

static void write_value(const struct summary *s, struct json *json, int64_t value)
{
    json_number(json, "value", data_value(&s->report, value));
}

static void write_portions(const struct summary *s, struct json *json, const char *key,
                           const struct portion *portions, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "name", summary_string(s, portions[i].of));
        write_value(s, json, portions[i].value);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_text_or_null(struct json *json, const char *key, struct str text, bool is_known)
{
    if (is_known)
        json_string(json, key, text);
    else
        json_null(json, key);
}

static void write_entry(const struct summary *s, struct json *json, const struct entry *entry)
{
    const struct spot *spot = entry->spot;
    AUTO_OUT struct out scratch = {0};
    json_open(json, NULL, '{');
    json_string(json, "name", summary_string(s, spot->function));
    write_value(s, json, spot->value);
    json_open(json, "lines", '[');
    for (const struct summary_line *line = entry->lines; line < entry->lines + entry->line_count;
         line++) {
        json_open(json, NULL, '{');
        json_string(
            json, "file",
            query_file_name(&s->digest.query, summary_string(s, line->node->file), &scratch));
        json_int(json, "line", line->node->line);
        write_value(s, json, line->value);
        write_text_or_null(json, "source", line->source, line->source.ptr);
        json_close(json, '}');
    }
    json_close(json, ']');
    write_portions(s, json, "spent_in", entry->callees, entry->callee_count);
    if (s->digest.is_goroutines) {
        json_bool(json, "own", spot->is_own);
        write_text_or_null(json, "state", summary_string(s, spot->state), spot->state);
        json_int(json, "longest_wait_seconds", spot->longest_wait);
        write_portions(s, json, "created_by", entry->creators, entry->creator_count);
    }
    json_close(json, '}');
}

static void write_entries(const struct summary *s, struct json *json, const char *key,
                          const struct entry *entries, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        write_entry(s, json, &entries[i]);
    json_close(json, ']');
}

static void write_runtime(const struct summary *s, struct json *json)
{
    json_open(json, "runtime", '[');
    for (enum activity a = ACTIVITY_NONE + 1; s->digest.knows_activities && a < ACTIVITIES; a++) {
        json_open(json, NULL, '{');
        json_string(json, "name", str_of(activity_name(a)));
        write_value(s, json, s->digest.activities[a]);
        if (s->has_base)
            json_double(json, "old_percent", percent_in(&s->old, s->old.activities[a]));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_labels(const struct summary *s, struct json *json)
{
    json_open(json, "labels", '[');
    vec_for_each (key, &s->keys) {
        json_open(json, NULL, '{');
        json_string(json, "key", key->key);
        json_int(json, "count", key->values.count);
        json_open(json, "values", '[');
        for (size_t i = 0; i < MIN(key->values.count, MOST_SPOTS); i++) {
            const struct label_total *value = &s->labels.values.items[key->values.first + i];
            json_open(json, NULL, '{');
            json_string(json, "name", value->value);
            write_value(s, json, value->sum);
            json_close(json, '}');
        }
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_change(struct json *json, const struct change *change)
{
    json_number(json, "old", change_exact_value(change, OLD));
    json_number(json, "new", change_exact_value(change, NEW));
    json_number(json, "difference", change_exact_growth(change));
    json_bool(json, "beyond_noise", change->beyond_noise);
}

static void write_changes(const struct summary *s, struct json *json)
{
    const struct comparison *c = &s->comparison;
    json_open(json, "change", '{');
    json_string(json, "unit", view_string(&c->set.view, view_column(&c->set.view)->unit));
    write_change(json, &c->total);
    json_open(json, "rows", '[');
    vec_for_each (row, &s->changes) {
        json_open(json, NULL, '{');
        json_string(json, "name", compared_label(c, *row));
        const struct change *change = compared_change(c, *row, MEASURE_FLAT);
        const struct move *move = &compared_cause(c, *row, MEASURE_FLAT)->move;
        write_change(json, change);
        json_string(json, "verdict", str_of(change_verdict(change, move)));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_int(json, "omitted", (int64_t)s->more_changes);
    json_close(json, '}');
}

void summary_write_json(const struct summary *s)
{
    struct json json = data_begin_report(&s->report, "summary");
    AUTO_OUT struct out about = {0};
    summary_describe(s, out_text, &about);
    json_open(&json, "about", '[');
    for (struct str rest = out_contents(&about), line;
         rest.len && str_next_field(&rest, '\n', &line);)
        json_string(&json, NULL, line);
    json_close(&json, ']');
    json_double(&json, "samples", s->samples > 0 ? round(s->samples) : NAN);
    json_bool(&json, "few_samples", summary_has_few_samples(s));
    json_double(&json, "cores", s->cores >= 0 ? s->cores : NAN);
    json_bool(&json, "mostly_idle", summary_is_idle(s));
    if (s->has_base)
        write_changes(s, &json);
    write_runtime(s, &json);
    json_number(&json, "own_total", data_value(&s->report, s->digest.own_sum));
    write_entries(s, &json, s->digest.is_goroutines ? "goroutines" : "functions", s->own.items,
                  s->own.len);
    write_entries(s, &json, "others", s->others.items, s->others.len);
    write_labels(s, &json);
    json_strings(&json, "commands", &s->commands);
    data_end(&json, s->report.data);
}
