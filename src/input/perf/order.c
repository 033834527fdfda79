#include "input/perf/order.h"

enum {
    BATCH_SIZE = 2 << 20,
    /*
     * With --threads, and from some other tools, the rounds are not marked. They are then taken to
     * be of this size, which is more than the buffers that are emptied in one would hold.
     */
    LARGEST_ROUND = 1 << 30,
    LARGEST_ROUND_OF_ALL_THREADS = 64 << 20,
    SMALLEST_ROUND = 4 << 20,
    /* Records from a pipe or from zstd wait as copies, and a tiny file may unpack to gigabytes. */
    LARGEST_ROUND_OF_COPIES = 256 << 20,
    COPY_OVERHEAD = 64,
};

static void free_copies(timed_record_vec *records)
{
    vec_for_each (record, records)
        if (record->is_copy)
            free((char *)record->bytes);
    records->len = 0;
}

void order_deinit(struct order *o)
{
    if (o->helper)
        helper_finish(o->helper);
    timed_record_vec *const lists[] = {&o->waiting, &o->next, &o->batch};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        free_copies(lists[i]);
        vec_deinit(lists[i]);
    }
    vec_for_each (lane, &o->lanes)
        lane_deinit(&lane->lane);
    vec_deinit(&o->lanes);
}

static bool fail_in_lane(size_t lane, struct error *err)
{
    return lane && fail_within(err, "data.%zu", lane - 1);
}

bool order_reject(const struct timed_record *record, const char *fault, struct error *err)
{
    error_set(err, "the record at offset %ju is damaged: %s", (uintmax_t)record->offset, fault);
    return fail_in_lane(record->lane, err);
}

/* perf sees to it that all events have their id in the same place. */
static const char *stamp_sample(const struct perf_recording *r, struct str body,
                                struct timed_record *sample)
{
    const struct perf_event *event = r->events.items;
    sample->event = 0;
    if (r->events.len > 1 && event->id_at != NOT_RECORDED) {
        const uint64_t id = take_u64(&(struct cursor){str_drop(body, event->id_at)});
        if (id && (sample->event = recording_find_event(r, id)) == NO_INDEX)
            return "it is a sample of no event in the header";
        event += sample->event;
    }
    if (event->time_at != NOT_RECORDED)
        sample->time = take_u64(&(struct cursor){str_drop(body, event->time_at)});
    return NULL;
}

static void stamp_change(const struct perf_recording *r, struct str body,
                         struct timed_record *change)
{
    const struct perf_event *event = r->events.items;
    if (event->fields & SAMPLE_IDENTIFIER && body.len >= sizeof(uint64_t)) {
        const uint32_t found = recording_find_event(r, load_le64(str_end(body) - sizeof(uint64_t)));
        event += found == NO_INDEX ? 0 : found;
    }
    const size_t from_end = size_of_words(
        event->fields, SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER);
    if (event->flags & EVENT_STAMPS_ALL && event->fields & SAMPLE_TIME && from_end <= body.len)
        change->time = load_le64(str_end(body) - from_end);
}

/* A record without a time stays behind those that were read before it. */
static bool enqueue(struct order *o, struct timed_lane *lane, const char *bytes, struct error *err)
{
    const struct record record = record_at(bytes);
    struct timed_record *timed = vec_extend(&o->waiting, 1);
    *timed = (struct timed_record){.time = lane->latest,
                                   .bytes = bytes,
                                   .offset = lane->lane.offset,
                                   .event = NO_INDEX,
                                   .lane = (uint16_t)(lane - o->lanes.items)};
    const char *fault = NULL;
    if (likely(record.type == RECORD_SAMPLE))
        fault = stamp_sample(o->recording, record.body, timed);
    else
        stamp_change(o->recording, record.body, timed);
    if (unlikely(fault))
        return order_reject(timed, fault, err);
    if (!lane->lane.is_lasting) {
        timed->bytes = memcpy(mem_alloc(record_size(bytes), 1), bytes, record_size(bytes));
        timed->is_copy = true;
    }
    o->samples += record.type == RECORD_SAMPLE;
    lane->latest = MAX(lane->latest, timed->time);
    return true;
}

static void end_round(struct timed_lane *lane)
{
    lane->settled = lane->round_latest;
    lane->round_latest = lane->latest;
    lane->round_size = 0;
}

static bool take_in(struct order *o, struct timed_lane *lane, const char *bytes, struct error *err)
{
    const struct record record = record_at(bytes);
    struct cursor c = {record.body};
    switch (record.type) {
    case RECORD_SAMPLE:
    case RECORD_MMAP:
    case RECORD_MMAP2:
    case RECORD_COMM:
    case RECORD_FORK:
    case RECORD_KSYMBOL:
        return enqueue(o, lane, bytes, err);
    case RECORD_FINISHED_ROUND:
        end_round(lane);
        return true;
    case RECORD_LOST:
        take_u64(&c); /* id */
        o->lost_records += take_u64(&c);
        return true;
    case RECORD_LOST_SAMPLES:
        o->lost_samples += record.flags & LOST_BY_FILTER ? 0 : take_u64(&c);
        return true;
    case RECORD_THROTTLE:
        o->throttles++;
        return true;
    case RECORD_AUXTRACE_INFO:
        return fail(err, "this is a hardware trace that has lost the index that perf needs");
    default:
        /* A file's header has said all of this already. */
        return !lane->lane.stream || recording_note(o->recording, record) ||
               order_reject(&(struct timed_record){.offset = lane->lane.offset},
                            "it is too short for its fields", err);
    }
}

/* Reads whole rounds, until they are worth a batch. */
static bool read_rounds(struct order *o, struct timed_lane *lane, struct error *err)
{
    const size_t largest_round =
        o->lanes.len == 1
            ? LARGEST_ROUND
            : MAX(LARGEST_ROUND_OF_ALL_THREADS / o->lanes.len, (size_t)SMALLEST_ROUND);
    for (size_t size = 0; size < BATCH_SIZE || lane->round_size;) {
        const char *record;
        if (!lane_next(&lane->lane, &record, err))
            return fail_in_lane((size_t)(lane - o->lanes.items), err);
        if (!record)
            break;
        size += record_size(record);
        const bool is_copied = !lane->lane.is_lasting;
        lane->round_size += record_size(record) + (is_copied ? COPY_OVERHEAD : 0);
        if (!take_in(o, lane, record, err))
            return false;
        if (lane->round_size > largest_round ||
            (is_copied && lane->round_size > LARGEST_ROUND_OF_COPIES))
            end_round(lane);
    }
    return true;
}

/* The lane that holds the others back, or NULL if all have ended. */
static struct timed_lane *slowest_lane(const struct order *o)
{
    struct timed_lane *slowest = NULL;
    vec_for_each (lane, &o->lanes)
        if (!lane->lane.ended && (!slowest || lane->settled < slowest->settled))
            slowest = lane;
    return slowest;
}

static void release_used_records(struct order *o)
{
    free_copies(&o->next);
    AUTO_FREE uint64_t *needed = mem_alloc(o->lanes.len, sizeof *needed);
    memset(needed, 0xff, o->lanes.len * sizeof *needed);
    const timed_record_vec *const lists[] = {&o->waiting, &o->batch};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_for_each (record, lists[i])
            if (unlikely(record->offset < needed[record->lane]))
                needed[record->lane] = record->offset;
    for (size_t i = 0; i < o->lanes.len; i++)
        lane_release(&o->lanes.items[i].lane, needed[i]);
}

static int compare_times(const void *left, const void *right, void *context)
{
    (void)context;
    const struct timed_record *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->place, b->place);
}

static void prepare_batch(void *order)
{
    struct order *o = order;
    release_used_records(o);
    if ((o->failed = !read_rounds(o, slowest_lane(o), &o->error)))
        return;
    const struct timed_lane *slowest = slowest_lane(o);
    const uint64_t settled = slowest ? slowest->settled : UINT64_MAX;
    size_t kept = 0;
    bool has_changes = false;
    vec_for_each (record, &o->waiting) {
        if (record->time > settled) {
            o->waiting.items[kept++] = *record;
            continue;
        }
        has_changes |= record->event == NO_INDEX;
        vec_push(&o->next, *record);
        vec_last(&o->next).place = (uint32_t)o->next.len;
    }
    o->waiting.len = kept;
    if (has_changes)
        vec_sort(&o->next, compare_times, NULL);
}

bool order_next_batch(struct order *o, struct error *err)
{
    if (o->helper)
        helper_finish(o->helper);
    else
        prepare_batch(o);
    o->helper = NULL;
    if (o->failed) {
        *err = o->error;
        return false;
    }
    const timed_record_vec used = o->batch;
    o->batch = o->next;
    o->next = used;
    o->bytes_read = 0;
    vec_for_each (lane, &o->lanes) {
        o->bytes_read += lane->lane.offset;
        if (lane->lane.cut)
            builder_cut_short(o->recording->builder,
                              "it ends in the middle of a record, at offset %ju",
                              (uintmax_t)lane->lane.offset);
    }
    o->ended = !slowest_lane(o);
    /* A pipe may block, and its records may add events, so it is not read ahead. */
    if (!o->ended && !o->lanes.items->lane.stream && parallel_width() > 1)
        o->helper = helper_start(prepare_batch, o);
    return true;
}
