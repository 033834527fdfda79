#include "query/listing.h"
#include "report/writers.h"
#include "symbols/sources.h"
#include "util/path.h"

static void write_line(const struct report *report, int64_t number, const struct cost *cost,
                       struct str text)
{
    struct out *out = report->out;
    const int64_t flat = weight_value(&report->view, cost->flat),
                  cum = weight_value(&report->view, cost->cum);
    const enum style style = heat_of(&report->view, cum);
    out_style_begin(out, style);
    out_value_or_dot(out, &report->notation, flat, 10);
    out_char(out, ' ');
    out_value_or_dot(out, &report->notation, cum, 10);
    out_char(out, ' ');
    out_int(out, number, 6);
    out_char(out, ':');
    out_text(out, text);
    out_style_end(out, style);
    out_char(out, '\n');
}

/* Every line with samples is written, whether or not the file has it. */
static void write_lines(const struct report *report, const struct listing *listing,
                        const struct routine *routine, const struct source_file *file)
{
    const struct listed_line *next = listing->lines.items + routine->lines.first;
    const struct listed_line *const end = next + routine->lines.count;
    const int64_t length = (int64_t)file->lines.len, last = MIN(routine->last_line, length);
    for (; next < end && next->number < routine->first_line && next->number <= length; next++)
        write_line(report, next->number, &next->cost, source_line(file, next->number));
    for (int64_t number = routine->first_line; number <= last; number++) {
        const bool sampled = next < end && next->number == number;
        write_line(report, number, sampled ? &next++->cost : &(struct cost){0},
                   source_line(file, number));
    }
    if (next < end && !file->problem)
        out_printf(
            report->out,
            " Warning: the file has only %jd lines, so it is not the one that was profiled\n",
            (intmax_t)length);
    for (; next < end; next++)
        write_line(report, next->number, &next->cost, STR(""));
}

static void write_routine(const struct report *report, const struct listing *listing,
                          const struct routine *routine, const struct source_file *file)
{
    struct out *out = report->out;
    const int64_t cum = weight_value(&report->view, routine->cost.cum);
    out_style_begin(out, STYLE_BOLD);
    out_puts(out, "ROUTINE ======================== ");
    out_text(out, routine->name);
    out_puts(out, " in ");
    out_text(out, routine->file);
    out_style_end(out, STYLE_BOLD);
    out_char(out, '\n');
    out_value(out, &report->notation, weight_value(&report->view, routine->cost.flat), 10);
    out_char(out, ' ');
    out_value(out, &report->notation, cum, 10);
    out_puts(out, " (flat, cum)");
    out_percent(out, cum, report->view.total);
    out_puts(out, " of Total\n");
    if (file->problem) {
        out_puts(out, " Error: ");
        out_text(out, str_of(file->problem));
        out_char(out, '\n');
    }
    write_lines(report, listing, routine, file);
}

/* What is said once, on standard error, about the files of a whole listing. */
struct doubts {
    const struct source_file *missing, *changed; /* the first of each */
    const struct routine *moved;                 /* in `changed` */
    struct key_set all_missing;
    struct key_set starts; /* each function's name and start line, once they are needed */
};

/*
 * A Go profile says where each function starts, and the word "func" must be there. That exposes
 * another version of the file, which the standard library of another Go release usually is.
 */
static bool has_moved(struct doubts *doubts, const struct profile *profile,
                      const struct routine *routine, const struct source_file *file)
{
    static const char *const generated[] = {"-",     ".gowrap", ".deferwrap",
                                            ".init", ".glob.",  ".map."};
    if (!str_ends_with(routine->recorded_file, STR(".go")) ||
        str_find(source_line(file, routine->first_line), STR("func")))
        return false;
    for (size_t i = 0; i < COUNT_OF(generated); i++)
        if (str_find(path_base(routine->name), str_of(generated[i])))
            return false;
    if (routine->first_line > (int64_t)file->lines.len)
        return false; /* the listing itself says so */
    /* Without a start line, which older profiles lack, the listing starts a little early. */
    if (!doubts->starts.keys.len)
        vec_for_each (function, &profile->functions)
            key_set_add(&doubts->starts,
                        key_of_pair(function->name, (uint32_t)function->start_line));
    const string_id name = pool_find(&profile->strings, routine->name);
    return key_set_find(&doubts->starts, key_of_pair(name, (uint32_t)routine->first_line)) !=
           NO_INDEX;
}

static void note_doubts(struct doubts *doubts, const struct profile *profile,
                        const struct routine *routine, const struct source_file *file)
{
    if (str_starts_with(routine->recorded_file, STR("<")))
        return; /* "<autogenerated>" or "<built-in>", which no flag would find */
    if (file->problem) {
        doubts->missing = doubts->missing ? doubts->missing : file;
        key_set_add(&doubts->all_missing, (uintptr_t)file);
    } else if (!doubts->changed && has_moved(doubts, profile, routine, file)) {
        doubts->changed = file;
        doubts->moved = routine;
    }
}

static void voice_doubts(struct doubts *doubts)
{
    const size_t missing = doubts->all_missing.keys.len;
    if (missing > 1)
        notice("%zu source files are missing; the first: %s", missing, doubts->missing->advice);
    else if (missing)
        notice("%s", doubts->missing->advice);
    if (doubts->changed)
        notice("%s is not the version that was profiled: %.*s does not start on line %jd; "
               "source_path can name the right one",
               doubts->changed->path, STR_ARG(doubts->moved->name),
               (intmax_t)doubts->moved->first_line);
    key_set_deinit(&doubts->all_missing);
    key_set_deinit(&doubts->starts);
}

bool write_list(struct report *report, struct error *err)
{
    AUTO_LISTING struct listing listing;
    if (!listing_init(&listing, &report->view, report->request->argument, err))
        return false;
    const struct query *query = &report->options->query;
    AUTO_SOURCE_FINDER struct source_finder *finder =
        source_finder_create(query->source_path, query->trim_path);
    struct doubts doubts = {0};
    struct out *out = report->out;
    out_printf(out, "Total: %s\n", format_value(&report->notation, report->view.total).text);
    vec_for_each (routine, &listing.routines) {
        if (routine->file.len) {
            const struct source_file *file = source_find(finder, routine->recorded_file);
            write_routine(report, &listing, routine, file);
            note_doubts(&doubts, &report->view.profile, routine, file);
        } else if (routine == &vec_last(&listing.routines) ||
                   !str_equal(routine[1].name, routine->name)) {
            out_puts(out, "No source information for ");
            out_text(out, routine->name);
            out_char(out, '\n');
        }
    }
    /* The notices go below the listing, where they are seen. A write error is kept for later. */
    (void)!out_flush(out, err);
    voice_doubts(&doubts);
    return true;
}
