/* -raw and -comments: the profile's records as they are. */

#include "report/writers.h"

static void write_string(struct out *out, const char *before, const struct profile *p, string_id id)
{
    out_puts(out, before);
    out_text(out, profile_string(p, id));
}

static void write_comment_lines(const struct profile *p, const char *prefix, struct out *out)
{
    vec_for_each (comment, &p->comments) {
        out_puts(out, prefix);
        out_text_lines(out, profile_string(p, *comment));
        out_char(out, '\n');
    }
}

bool write_comments(struct report *report, struct error *err)
{
    (void)err;
    write_comment_lines(&report->view.profile, "", report->out);
    return true;
}

/* pprof shows the first four characters of Go's spelling of a duration, such as "1m3.5s". */
static void write_duration(int64_t nanos, struct out *out)
{
    const uint64_t size = magnitude(nanos), minute = UINT64_C(60000000000);
    const int digits = size < 1000 ? 0 : size < 1000000 ? 3 : size < 1000000000 ? 6 : 9;
    AUTO_OUT struct out text = {0};
    out_puts(&text, nanos < 0 ? "-" : "");
    if (size >= 60 * minute)
        out_printf(&text, "%juh", (uintmax_t)(size / minute / 60));
    if (size >= minute)
        out_printf(&text, "%jum", (uintmax_t)(size / minute % 60));
    uint64_t unit = 1;
    for (int i = 0; i < digits; i++)
        unit *= 10;
    out_printf(&text, "%ju.%0*ju", (uintmax_t)(size % minute / unit), digits,
               (uintmax_t)(size % unit));
    while (text.data[text.len - 1] == '0')
        text.len--;
    text.len -= text.data[text.len - 1] == '.';
    out_puts(&text, (const char *[]){"ns", "\u00b5s", "ms", "s"}[digits / 3]);
    struct str rest = out_contents(&text);
    for (int i = 0; i < 4 && rest.len; i++)
        rest = str_drop(rest, utf8_sequence_length(rest));
    out_puts(out, "Duration: ");
    out_str(out, str_between(text.data, rest.ptr));
    out_char(out, '\n');
}

static void write_header(const struct profile *p, struct out *out)
{
    write_comment_lines(p, "Comment: ", out);
    if (p->doc_url) {
        write_string(out, "Doc: ", p, p->doc_url);
        out_char(out, '\n');
    }
    write_string(out, "PeriodType: ", p, p->period_type.type);
    write_string(out, " ", p, p->period_type.unit);
    out_printf(out, "\nPeriod: %jd\n", (intmax_t)p->period);
    if (p->time_nanos) {
        out_puts(out, "Time: ");
        out_time(out, p->time_nanos, true);
        out_char(out, '\n');
    }
    if (p->duration_nanos)
        write_duration(p->duration_nanos, out);
    out_puts(out, "Samples:");
    vec_for_each (column, &p->columns) {
        write_string(out, column == p->columns.items ? "\n" : " ", p, column->type);
        write_string(out, "/", p, column->unit);
        out_puts(out, column->type == p->default_column ? "[dflt]" : "");
    }
    out_char(out, '\n');
}

static void write_label_group(const struct view *view, const struct label *first, size_t count,
                              struct out *out)
{
    const struct profile *p = &view->profile;
    bool has_units = false;
    for (size_t i = 0; i < count; i++)
        has_units |= first[i].unit != 0;
    write_string(out, "", p, first->key);
    for (const struct label *label = first; label < first + count; label++) {
        write_string(out, label == first ? ":[" : " ", p, label->text);
        if (!label->text)
            out_int(out, label->number, 0);
        if (has_units)
            write_string(out, " ", p, label->unit);
    }
    out_char(out, ']');
}

/* A location's id and a space. Most of the report is these, so each is formatted once. */
struct id_text {
    char text[DECIMAL_MAX + 3];
    uint8_t len;
};

static struct id_text *format_ids(const struct profile *p)
{
    struct id_text *ids = mem_zeroed(p->locations.len, sizeof *ids);
    for (size_t i = 0; i < p->locations.len; i++) {
        char digits[DECIMAL_MAX + 1], *const end = digits + DECIMAL_MAX;
        *end = ' ';
        const char *first = format_decimal(end, p->locations.items[i].id);
        ids[i].len = (uint8_t)(end + 1 - first);
        memcpy(ids[i].text, first, ids[i].len);
    }
    return ids;
}

static void write_sample(const struct view *view, size_t index, const struct id_text *ids,
                         struct out *out)
{
    const struct profile *p = &view->profile;
    const struct sample *sample = &p->samples.items[index];
    for (size_t i = 0; i < p->columns.len; i++) {
        const int64_t value = sample_values(p, index)[i],
                      denominator = p->columns.items[i].denominator;
        out_char(out, ' ');
        if (value % denominator)
            out_printf(out, "%10.2f", (double)value / (double)denominator);
        else
            out_int(out, value / denominator, 10);
    }
    out_puts(out, ": ");
    for_each_frame (frame, p, sample) {
        out_write(out, &ids[*frame], sizeof *ids);
        out->len -= sizeof *ids - ids[*frame].len;
    }
    out_char(out, '\n');
    bool has_text = false, has_numbers = false;
    for_each_label (label, p, sample->labels)
        *(label->text ? &has_text : &has_numbers) = true;
    for (int text = 1; text >= 0; text--) {
        if (text ? has_text : has_numbers) {
            out_repeat(out, ' ', 16);
            out_label_groups(out, view, sample->labels, text, write_label_group, " ");
            out_char(out, '\n');
        }
    }
}

static void write_location(const struct profile *p, const struct location *location,
                           struct out *out)
{
    out_uint(out, location->id, 6);
    out_puts(out, ": 0x");
    out_hex(out, location->address, 0);
    if (location->mapping != NO_INDEX) {
        out_puts(out, " M=");
        out_uint(out, p->mappings.items[location->mapping].id, 0);
    }
    out_puts(out, location->folded ? " [F] " : " ");
    const char *before = "";
    for_each_line (line, p, location) {
        const struct function *function = line_function(p, line);
        write_string(out, before, p, function->name);
        write_string(out, " ", p, function->file);
        out_char(out, ':');
        out_int(out, line->number, 0);
        out_char(out, ':');
        out_int(out, line->column, 0);
        out_puts(out, " s=");
        out_int(out, function->start_line, 0);
        if (function->name != function->system_name) {
            write_string(out, "(", p, function->system_name);
            out_char(out, ')');
        }
        before = "\n             ";
    }
    out_char(out, '\n');
}

static void write_mapping(const struct profile *p, const struct mapping *m, struct out *out)
{
    out_printf(out, "%ju: 0x%jx/0x%jx/0x%jx", (uintmax_t)m->id, (uintmax_t)m->start,
               (uintmax_t)m->limit, (uintmax_t)m->offset);
    write_string(out, " ", p, m->file);
    write_string(out, " ", p, m->build_id);
    out_printf(out, " %s%s%s%s\n", m->has_functions ? "[FN]" : "", m->has_filenames ? "[FL]" : "",
               m->has_line_numbers ? "[LN]" : "", m->has_inline_frames ? "[IN]" : "");
}

bool write_raw(struct report *report, struct error *err)
{
    (void)err;
    struct profile *p = &report->view.profile;
    if (p->has_stale_locations)
        profile_renumber_locations(p);
    struct out *out = report->out;
    write_header(p, out);
    AUTO_FREE struct id_text *ids = format_ids(p);
    for (size_t sample = 0; sample < p->samples.len && !out->write_errno; sample++)
        write_sample(&report->view, sample, ids, out);
    out_puts(out, "Locations\n");
    vec_for_each (location, &p->locations)
        write_location(p, location, out);
    out_puts(out, "Mappings\n");
    vec_for_each (mapping, &p->mappings)
        write_mapping(p, mapping, out);
    return true;
}
