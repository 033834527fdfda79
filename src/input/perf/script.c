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
#include "input/perf/names.h"
#include "input/perf/samples.h"
#include "util/out.h"

struct frame {
    uint64_t address;
    struct line line;
    uint32_t mapping;
    uint32_t location; /* of this frame by itself, or NO_INDEX if there is none yet */
    bool inlined;
};

struct perf {
    struct builder *builder;
    struct perf_samples samples;
    struct pool frame_texts, thread_texts;
    VEC(struct frame) known_frames; /* by the id of the text, less one */
    index_vec thread_labels;        /* by the id of the text */
    struct key_set objects;         /* the names of the mappings */
    bool has_times, has_events;     /* whether any header so far had them */
    bool has_objects;               /* whether any frame so far had one */
    bool has_tabs;                  /* whether a call graph so far was indented with them */
    struct out comment;             /* the line before, if it started with '#' */

    /* The sample at hand. */
    enum { NO_SAMPLE, HEADER_ALONE, HEADER_WITH_FRAME, CALL_GRAPH, HEADLESS_CALL_GRAPH } state;
    struct perf_sample sample;
    VEC(struct frame) frames;
    VEC(struct line) lines;

    /* The one before. It waits to be added, while its slot among the samples is fetched. */
    bool has_last;
    struct perf_sample last;
    index_vec stack;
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

static uint32_t locate(struct perf *p, const struct frame *frame, const struct line *lines,
                       size_t count)
{
    const struct location location = {.address = frame->address, .mapping = frame->mapping};
    return builder_location(p->builder, location, lines, count);
}

/* `id` is the text's, or NO_INDEX if that is not known yet. */
static bool push_frame(struct perf *p, struct str text, string_id id)
{
    if (id == NO_INDEX)
        id = pool_intern(&p->frame_texts, text);
    if (unlikely(id > p->known_frames.len)) {
        struct perf_frame parsed;
        if (!perf_parse_frame(text, &parsed))
            return false;
        struct frame frame = {.address = parsed.address,
                              .line = perf_frame_line(p->builder, &parsed),
                              .mapping = mapping_of(p, parsed.object),
                              .inlined = parsed.inlined};
        p->has_objects |= parsed.has_object;
        frame.location = frame.inlined ? NO_INDEX : locate(p, &frame, &frame.line, 1);
        vec_push(&p->known_frames, frame);
    }
    vec_push(&p->frames, p->known_frames.items[id - 1]);
    return true;
}

/*
 * Nearly all lines go on with a call graph. This takes as many of them as are at hand and looks
 * them up together, and leaves any that is in doubt to read_line(). Returns whether more may
 * follow.
 */
static bool push_frames_ahead(struct perf *p, struct lines *lines)
{
    struct str texts[POOL_BATCH], rest = stream_window(lines->stream);
    const char *ends[POOL_BATCH];
    size_t count = 0;
    for (; count < POOL_BATCH && str_starts_with(rest, STR("\t")); count++) {
        const char *end = ends[count] = memchr(rest.ptr, '\n', rest.len);
        if (!end || !(texts[count] = skip_blanks(trim_end(str_between(rest.ptr, end)))).len)
            break;
        rest = str_between(end + 1, str_end(rest));
    }
    string_id ids[POOL_BATCH];
    pool_find_batch(&p->frame_texts, texts, count, ids);
    size_t taken = 0;
    for (; taken < count && push_frame(p, texts[taken], ids[taken]); taken++)
        lines->stream->pos = (const uint8_t *)ends[taken] + 1;
    lines->number += taken;
    return taken == POOL_BATCH;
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

static void add_last_sample(struct perf *p)
{
    if (p->has_last)
        perf_samples_add(&p->samples, p->stack.items, p->stack.len, p->last);
}

static void end_sample(struct perf *p)
{
    if (p->state == NO_SAMPLE)
        return;
    add_last_sample(p);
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
    builder_prefetch_sample(p->builder, sample_hash(p->stack.items, p->stack.len, p->sample.labels),
                            0);
    p->last = p->sample;
    p->has_last = true;
    p->sample = (struct perf_sample){.nanos = -1};
    p->frames.len = 0;
    p->state = NO_SAMPLE;
}

static uint32_t labels_of(struct perf *p, struct str thread)
{
    const string_id id = pool_intern(&p->thread_texts, thread);
    if (likely(id < p->thread_labels.len))
        return p->thread_labels.items[id];
    struct str command, pid, tid;
    perf_split_thread(thread, &command, &pid, &tid);
    vec_push(&p->thread_labels, perf_samples_labels(&p->samples, command, pid, tid));
    return vec_last(&p->thread_labels);
}

static bool choose_column(struct perf *p, const struct perf_header *header, struct error *err)
{
    if (!header->event.len && header->period < 0)
        return true;
    const struct str event = header->event.len ? header->event : STR("period");
    p->sample.period = header->period < 0 ? 1 : header->period;
    return perf_samples_column(&p->samples, event, header->period >= 0, &p->sample.column, err);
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
    p->has_times |= header.nanos >= 0;
    p->sample.nanos = header.nanos;
    p->sample.labels = labels_of(p, skip_blanks(header.thread));
    p->state = header.frame.len ? HEADER_WITH_FRAME : HEADER_ALONE;
    if (header.frame.len && !push_frame(p, header.frame, NO_INDEX))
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
    const struct lines before = {next->stream, .line = out_contents(&p->comment),
                                 .number = next->number - 1};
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
    return push_frame(p, skip_blanks(line), NO_INDEX) ||
           lines_reject(lines, "'address symbol (object)'", err);
}

static bool is_whole_frame(const struct perf *p, struct str text)
{
    struct perf_frame frame;
    return perf_parse_frame(text, &frame) && (frame.has_object || !p->has_objects);
}

/*
 * An editor may drop the last line break, so a last line without one is taken for half a line only
 * if it lacks what the others have. Leaves out the sample that such a line belongs to.
 */
static bool drop_half_line(struct perf *p, struct str line)
{
    if (is_in_call_graph(p, line)) {
        if (is_whole_frame(p, skip_blanks(line)))
            return false;
        p->state = NO_SAMPLE;
        return true;
    }
    const struct perf_header header = perf_parse_header(line);
    if (line.ptr[0] == '#' || header.is_record || perf_is_annotation(line) ||
        (header.nanos < 0 && perf_parse_source(line, &(struct str){0}, &(int64_t){0}, &(bool){0})))
        return false;
    return p->known_frames.len && !is_whole_frame(p, header.frame);
}

static void perf_deinit(struct perf *p)
{
    out_deinit(&p->comment);
    pool_deinit(&p->frame_texts);
    pool_deinit(&p->thread_texts);
    vec_deinit(&p->known_frames);
    vec_deinit(&p->thread_labels);
    key_set_deinit(&p->objects);
    perf_samples_deinit(&p->samples);
    vec_deinit(&p->frames);
    vec_deinit(&p->lines);
    vec_deinit(&p->stack);
}

static bool read_script(struct stream *stream, struct builder *builder, struct error *err)
{
    CLEANUP(perf_deinit) struct perf p = {.builder = builder, .sample.nanos = -1};
    perf_samples_init(&p.samples, builder);
    pool_init(&p.frame_texts);
    pool_init(&p.thread_texts);
    vec_push(&p.thread_labels, 0);
    for (struct lines lines = {.stream = stream}; lines_next(&lines);) {
        if (unlikely(lines.unfinished) && lines.line.len && drop_half_line(&p, lines.line))
            builder_cut_short(builder, "it ends in the middle of line %ju",
                              (uintmax_t)lines.number);
        else if (!read_line(&p, &lines, err))
            return false;
        const bool goes_on = (p.state == CALL_GRAPH || p.state == HEADLESS_CALL_GRAPH) &&
                             p.has_tabs && !p.comment.len;
        while (goes_on && push_frames_ahead(&p, &lines))
            continue;
    }
    end_sample(&p);
    add_last_sample(&p);
    if (builder->profile.is_cut_short && !builder->profile.samples.len)
        return fail(err, "the file is cut short in its first sample");
    perf_samples_finish(&p.samples);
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
    return is_blank(line.ptr[0]) && perf_parse_frame(line, &frame) &&
           (line.ptr[0] == '\t' || frame.has_object) && !may_be_folded(line);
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
           (header.frame.len && !may_be_folded(line)) || (line.len && is_indented_frame(line)) ||
           (head_next_line(&head, &next) && is_indented_frame(next));
}

const struct format perf_script_format = {"perf-script", recognizes_script, read_script};
