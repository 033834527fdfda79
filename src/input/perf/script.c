/*
 * The text of `perf script`. A sample is a header, with a frame on the same line or a call graph
 * below it:
 *
 *     work 25412  3176.023486:    5025125 cpu-clock:
 *                 1152 heavy+0x19 (/bin/work)
 *                 121b main+0x13 (/bin/work)
 *
 * The same frames and threads come again and again, so each distinct text is parsed once.
 */
#include "input/format.h"
#include "input/legacy/memory_map.h"
#include "input/perf/line.h"
#include "util/path.h"

/* Each sample has a value for each event, so more would cost memory out of proportion. */
enum { MAX_EVENTS = 255 };

struct frame {
    uint64_t address;
    struct line line;
    uint32_t mapping;
    uint32_t location; /* of this frame by itself, or NO_INDEX if there is none yet */
    bool inlined;
};

struct perf {
    struct builder *builder;
    struct pool frame_texts, thread_texts;
    VEC(struct frame) known_frames; /* by the id of the text, less one */
    index_vec thread_labels;        /* by the id of the text */
    struct key_set objects, events; /* the names of mappings, and of columns after the first */
    bool has_times, has_events;     /* whether any header so far had them */
    bool has_tabs;                  /* whether a call graph so far was indented with them */
    int64_t first_nanos, last_nanos;
    struct out comment; /* the line before, if it started with '#' */

    /* The sample at hand. */
    enum { NO_SAMPLE, HEADER_ALONE, HEADER_WITH_FRAME, CALL_GRAPH, HEADLESS_CALL_GRAPH } state;
    uint32_t labels, column;
    int64_t period;
    VEC(struct frame) frames;
    VEC(struct line) lines;
    index_vec stack;
    int64_t values[1 + MAX_EVENTS];
};

/* perf has done what can be done about names, so the mapping says that it needs no more. */
static uint32_t mapping_of(struct perf *p, struct str object)
{
    struct profile *profile = &p->builder->profile;
    const string_id file = builder_string(p->builder, object);
    const uint32_t index = key_set_add(&p->objects, file);
    if (index == profile->mappings.len)
        vec_push(&profile->mappings,
                 (struct mapping){.limit = UINT64_MAX, .file = file, .has_functions = true});
    return index;
}

static uint32_t function_of(struct perf *p, const struct perf_frame *frame)
{
    if (frame->symbol.len)
        return printed_function(p->builder, frame->symbol, STR(""));
    const struct str object = frame->object.len ? path_base(frame->object) : STR("unknown");
    AUTO_FREE char *name = mem_printf(object.ptr[0] == '[' ? "%.*s" : "[%.*s]", STR_ARG(object));
    return printed_function(p->builder, str_of(name), STR(""));
}

static uint32_t locate(struct perf *p, const struct frame *frame, const struct line *lines,
                       size_t count)
{
    const struct location location = {.address = frame->address, .mapping = frame->mapping};
    return builder_location(p->builder, location, lines, count);
}

static bool push_frame(struct perf *p, struct str text)
{
    const string_id id = pool_intern(&p->frame_texts, text);
    if (unlikely(id > p->known_frames.len)) {
        struct perf_frame parsed;
        if (!perf_parse_frame(text, &parsed))
            return false;
        struct frame frame = {parsed.address, .line.function = function_of(p, &parsed),
                              .mapping = mapping_of(p, parsed.object), .inlined = parsed.inlined};
        frame.location = frame.inlined ? NO_INDEX : locate(p, &frame, &frame.line, 1);
        vec_push(&p->known_frames, frame);
    }
    vec_push(&p->frames, p->known_frames.items[id - 1]);
    return true;
}

static bool read_source_line(struct perf *p, struct str text)
{
    struct str file;
    int64_t number;
    bool inlined;
    if (!p->frames.len || !perf_parse_source(text, &file, &number, &inlined) ||
        perf_parse_header(text).nanos >= 0)
        return false;
    struct frame *frame = &vec_last(&p->frames);
    struct function function = *line_function(&p->builder->profile, &frame->line);
    function.file = builder_string(p->builder, file);
    frame->line = (struct line){builder_function(p->builder, function), .number = number};
    frame->inlined |= inlined;
    frame->location = NO_INDEX;
    return true;
}

static void end_sample(struct perf *p)
{
    if (p->state == NO_SAMPLE)
        return;
    p->stack.len = 0;
    vec_for_each (frame, &p->frames) {
        if (likely(frame->location != NO_INDEX && !p->lines.len)) {
            vec_push(&p->stack, frame->location);
            continue;
        }
        vec_push(&p->lines, frame->line);
        if (frame->inlined && frame != &vec_last(&p->frames) && frame[1].address == frame->address)
            continue;
        vec_push(&p->stack, locate(p, frame, p->lines.items, p->lines.len));
        p->lines.len = 0;
    }
    p->values[p->column] = p->period;
    p->values[0] = 1;
    builder_merge_sample(p->builder, p->stack.items, p->stack.len, p->labels, p->values);
    p->values[p->column] = 0;
    p->frames.len = p->labels = p->column = 0;
    p->state = NO_SAMPLE;
}

static uint32_t labels_of(struct perf *p, struct str thread)
{
    const string_id id = pool_intern(&p->thread_texts, thread);
    if (likely(id < p->thread_labels.len))
        return p->thread_labels.items[id];
    static const char *const keys[] = {"command", "pid", "tid"};
    struct str texts[COUNT_OF(keys)];
    perf_split_thread(thread, &texts[0], &texts[1], &texts[2]);
    struct label labels[COUNT_OF(keys)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (texts[i].len)
            labels[count++] = (struct label){.key = builder_string(p->builder, str_of(keys[i])),
                                             .text = builder_string(p->builder, texts[i])};
    vec_push(&p->thread_labels, builder_label_set(p->builder, labels, count));
    return vec_last(&p->thread_labels);
}

static bool is_clock(struct str event)
{
    return str_starts_with(event, STR("cpu-clock")) || str_starts_with(event, STR("task-clock"));
}

/* An event can first appear anywhere, and then the samples so far get a zero for it. */
static void add_column(struct builder *builder, struct str event, bool has_period)
{
    struct profile *profile = &builder->profile;
    const size_t width = profile->columns.len;
    builder_column(builder, event,
                   is_clock(event) && has_period ? STR("nanoseconds") : STR("count"));
    vec_extend(&profile->values, profile->samples.len);
    for (size_t i = profile->samples.len; i--;) {
        int64_t *row = sample_values(profile, i);
        memmove(row, profile->values.items + i * width, width * sizeof *row);
        row[width] = 0;
    }
}

static bool choose_column(struct perf *p, const struct perf_header *header, struct error *err)
{
    if (!header->event.len && header->period < 0)
        return true;
    const struct str event = header->event.len ? header->event : STR("period");
    p->period = header->period < 0 ? 1 : header->period;
    const uint32_t column = 1 + key_set_add(&p->events, builder_string(p->builder, event));
    if (column > MAX_EVENTS)
        return fail(err, "there are more events than the limit of %d", MAX_EVENTS);
    if (column == p->builder->profile.columns.len)
        add_column(p->builder, event, header->period >= 0);
    p->column = column;
    return true;
}

static bool read_header(struct perf *p, const struct lines *lines, struct error *err)
{
    const struct perf_header header = perf_parse_header(lines->line);
    if (header.nanos < 0 && perf_is_annotation(lines->line))
        return true;
    end_sample(p);
    if (header.is_record)
        return true;
    /* Since any text is a command, a stray line shows only by lacking what the others have. */
    if (p->has_times ? header.nanos < 0 : p->has_events && !header.event.len)
        return lines_reject(lines, "a sample or a frame from 'perf script'", err);
    p->has_events |= header.event.len > 0;
    if (header.nanos >= 0) {
        p->first_nanos = p->has_times ? MIN(p->first_nanos, header.nanos) : header.nanos;
        p->last_nanos = MAX(p->last_nanos, header.nanos);
        p->has_times = true;
    }
    p->labels = labels_of(p, skip_blanks(header.thread));
    p->state = header.frame.len ? HEADER_WITH_FRAME : HEADER_ALONE;
    if (header.frame.len && !push_frame(p, header.frame))
        return lines_reject(lines, "'address symbol (object)' at the end", err);
    return choose_column(p, &header, err);
}

/* perf indents a call graph with a tab, which a terminal or an editor may turn into spaces. */
static bool is_in_call_graph(const struct perf *p, struct str line)
{
    if (line.ptr[0] != ' ')
        return line.ptr[0] == '\t';
    /* A header of only a padded period or thread would pass for an address. */
    if (p->has_tabs && !p->has_times)
        return false;
    struct perf_frame frame;
    return (p->state == HEADER_ALONE || p->state == CALL_GRAPH) && perf_parse_frame(line, &frame) &&
           perf_parse_header(line).nanos < 0;
}

/* A thread's name may start with '#'. Its header then differs from a comment by its call graph. */
static bool reconsider_comment(struct perf *p, const struct lines *next, struct error *err)
{
    const struct lines before = {.line = out_contents(&p->comment), .number = next->number - 1};
    const bool is_header =
        next->line.ptr[0] == '\t' &&
        (perf_parse_header(before.line).nanos >= 0 ||
         (!p->has_times && before.line.len > 1 && !is_blank(before.line.ptr[1])));
    const bool ok = !is_header || read_header(p, &before, err);
    out_clear(&p->comment);
    return ok;
}

static bool read_line(struct perf *p, const struct lines *lines, struct error *err)
{
    const struct str line = lines->line;
    if (!line.len && p->state == HEADLESS_CALL_GRAPH)
        end_sample(p);
    if (!line.len)
        return true;
    if (unlikely(p->comment.len) && !reconsider_comment(p, lines, err))
        return false;
    if (line.ptr[0] == '#') {
        out_str(&p->comment, line);
        return true;
    }
    p->has_tabs |= line.ptr[0] == '\t';
    if (!is_in_call_graph(p, line))
        return read_source_line(p, line) || read_header(p, lines, err);
    if (p->state == HEADER_WITH_FRAME)
        p->frames.len = 0;
    p->state =
        p->state == NO_SAMPLE || p->state == HEADLESS_CALL_GRAPH ? HEADLESS_CALL_GRAPH : CALL_GRAPH;
    return push_frame(p, skip_blanks(line)) ||
           lines_reject(lines, "'address symbol (object)'", err);
}

/* Cycles that were stalled, or of a bus, are no measure of time spent. */
static bool measures_time(struct str event)
{
    const char *slash = memchr(event.ptr, '/', event.len); /* as in "cpu_core/cycles/" */
    event = slash ? str_between(slash + 1, str_end(event)) : event;
    return is_clock(event) || str_starts_with(event, STR("cycles")) ||
           str_starts_with(event, STR("cpu-cycles"));
}

/* The order in which events first appear is chance, so it must not decide what a gate checks. */
static void choose_default_event(struct perf *p)
{
    struct profile *profile = &p->builder->profile;
    if (p->events.keys.len < 2)
        return;
    struct str best = STR("");
    for (uint32_t column = 1; column < profile->columns.len; column++) {
        const string_id type = profile->columns.items[column].type;
        const struct str event = profile_string(profile, type);
        const int order = COMPARE(measures_time(event), measures_time(best));
        if (!best.len || order > 0 || (!order && str_compare(event, best) < 0))
            best = event, profile->default_column = type;
    }
}

static void perf_deinit(struct perf *p)
{
    out_deinit(&p->comment);
    pool_deinit(&p->frame_texts);
    pool_deinit(&p->thread_texts);
    vec_deinit(&p->known_frames);
    vec_deinit(&p->thread_labels);
    key_set_deinit(&p->objects);
    key_set_deinit(&p->events);
    vec_deinit(&p->frames);
    vec_deinit(&p->lines);
    vec_deinit(&p->stack);
}

static bool read_script(struct stream *stream, struct builder *builder, struct error *err)
{
    CLEANUP(perf_deinit) struct perf p = {.builder = builder};
    pool_init(&p.frame_texts);
    pool_init(&p.thread_texts);
    vec_push(&p.thread_labels, 0);
    builder_column(builder, STR("samples"), STR("count"));
    builder_period(builder, STR("samples"), STR("count"), 1);
    for (struct lines lines = {.stream = stream}; lines_next(&lines);)
        if (!read_line(&p, &lines, err))
            return false;
    end_sample(&p);
    builder->profile.duration_nanos = p.last_nanos - p.first_nanos;
    choose_default_event(&p);
    mappings_choose_main(&builder->profile);
    return true;
}

/* A count that is aligned in a column would pass for an address. */
static bool may_be_folded(struct str line)
{
    const struct str last = take_last_word(&line);
    return last.len && is_digit(last.ptr[0]) && str_trim(line).len;
}

static bool is_indented_frame(struct str line)
{
    struct perf_frame frame;
    return str_starts_with(line, STR("\t")) && perf_parse_frame(line, &frame) &&
           !may_be_folded(line);
}

static bool recognizes_script(struct str head)
{
    struct str line, next;
    bool has_preamble = false;
    while (head_next_line(&head, &line) && line.ptr[0] == '#')
        has_preamble |= str_starts_with(line, STR("# captured on"));
    const struct perf_header header = perf_parse_header(line);
    const int fields = (header.nanos >= 0) + (header.period >= 0) + (header.event.len > 0);
    if (str_find(header.thread, STR(";")) && may_be_folded(line))
        return false;
    return has_preamble || fields >= 2 || header.is_record ||
           (header.frame.len && !may_be_folded(line)) || is_indented_frame(line) ||
           (head_next_line(&head, &next) && is_indented_frame(next));
}

const struct format perf_script_format = {"perf-script", recognizes_script, read_script};
