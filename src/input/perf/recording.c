#include "input/perf/recording.h"

#include "util/out.h"

enum {
    PIPE_HEADER_SIZE = 16,
    FILE_HEADER_SIZE = 104,
    SECTION_SIZE = 16,
    SMALLEST_ATTR = 64,
    UPDATE_OF_NAME = 2,
};

enum { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT };

/* The registers that perf asks for to unwind, which tell the machine if nothing else does. */
#define X86_64_REGISTERS UINT64_C(0xff0fff)
#define ARM64_REGISTERS UINT64_C(0x1ffffffff)

void recording_deinit(struct perf_recording *r)
{
    vec_deinit(&r->events);
    key_set_deinit(&r->ids);
    vec_deinit(&r->id_events);
    key_set_deinit(&r->files);
    vec_deinit(&r->build_ids);
}

static uint8_t offset_of_field(uint64_t fields, uint64_t field, uint64_t before)
{
    return fields & field ? (uint8_t)size_of_words(fields, before) : NOT_RECORDED;
}

/* An older perf_event_attr is shorter, and what it lacks is zero. */
static void add_event(struct perf_recording *r, struct str attr, struct str ids)
{
    struct cursor c = {attr};
    struct perf_event event = {.type = take_u32(&c)};
    take_u32(&c); /* size */
    event.config = take_u64(&c);
    event.period = take_u64(&c);
    event.fields = take_u64(&c);
    event.read_fields = take_u64(&c);
    event.flags = take_u64(&c);
    take_bytes(&c, 24); /* wake-ups and breakpoints */
    event.branch_fields = take_u64(&c);
    event.registers = take_u64(&c);
    event.stack_size = take_u32(&c);

    const uint64_t before_time = SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID;
    event.time_at = offset_of_field(event.fields, SAMPLE_TIME, before_time);
    event.id_at =
        event.fields & SAMPLE_IDENTIFIER
            ? 0
            : offset_of_field(event.fields, SAMPLE_ID, before_time | SAMPLE_TIME | SAMPLE_ADDR);
    event.bytes_before_ip = (uint8_t)size_of_words(event.fields, SAMPLE_IDENTIFIER);
    event.bytes_before_period = (uint8_t)size_of_words(
        event.fields, SAMPLE_TIME | SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU);
    for (c = (struct cursor){ids}; c.rest.len >= sizeof(uint64_t);)
        if (key_set_add(&r->ids, take_u64(&c)) == r->id_events.len)
            vec_push(&r->id_events, (uint32_t)r->events.len);
    vec_push(&r->events, event);
}

string_id build_id_string(struct builder *builder, struct str bytes)
{
    AUTO_FREE char *hex = str_to_hex(bytes);
    return builder_string(builder, str_of(hex));
}

static bool add_build_id(struct perf_recording *r, struct record record)
{
    struct cursor c = {record.body};
    take_u32(&c); /* pid */
    const struct str bytes = take_bytes(&c, BUILD_ID_SIZE);
    const uint8_t size = (uint8_t)take_u32(&c);
    const struct str path = until_nul(c.rest);
    const string_id id = build_id_string(
        r->builder, record.flags & BUILD_ID_HAS_SIZE ? str_take(bytes, size) : bytes);
    /* perf lists the kernel under the path of its image, if it has found that. */
    if ((record.flags & MODE_MASK) == MODE_KERNEL &&
        (str_starts_with(path, STR("[kernel.kallsyms]")) || str_find(path, STR("vmlinux"))))
        r->kernel_build_id = id;
    else if (key_set_add(&r->files, builder_string(r->builder, path)) == r->build_ids.len)
        vec_push(&r->build_ids, id);
    return !c.overrun;
}

string_id recording_build_id(const struct perf_recording *r, string_id file)
{
    const uint32_t found = key_set_find(&r->files, file);
    return found == NO_INDEX ? 0 : r->build_ids.items[found];
}

static bool read_build_ids(struct perf_recording *r, struct cursor *c)
{
    while (c->rest.len >= RECORD_HEADER_SIZE) {
        const struct str bytes = take_bytes(c, record_size(c->rest.ptr));
        if (bytes.len < RECORD_HEADER_SIZE || !add_build_id(r, record_at(bytes.ptr)))
            return false;
    }
    return true;
}

static string_id take_string(struct perf_recording *r, struct cursor *c)
{
    return builder_string(r->builder, until_nul(take_bytes(c, take_u32(c))));
}

static void read_event_names(struct perf_recording *r, struct cursor *c)
{
    const uint32_t count = take_u32(c), attr_size = take_u32(c);
    for (uint32_t i = 0; i < count && !c->overrun; i++) {
        take_bytes(c, attr_size);
        const uint32_t id_count = take_u32(c);
        const string_id name = take_string(r, c);
        const struct str ids = take_items(c, id_count, sizeof(uint64_t));
        const uint32_t event = ids.len ? recording_find_event(r, load_le64(ids.ptr)) : i;
        if (event < r->events.len)
            r->events.items[event].name = name;
    }
}

static bool read_feature(struct perf_recording *r, uint64_t feature, struct str bytes)
{
    struct cursor c = {bytes};
    switch (feature) {
    case FEATURE_BUILD_ID:
        return read_build_ids(r, &c);
    case FEATURE_ARCH:
        r->architecture = take_string(r, &c);
        break;
    case FEATURE_EVENT_DESC:
        read_event_names(r, &c);
        break;
    case FEATURE_AUXTRACE:
        r->has_trace = true;
        break;
    case FEATURE_STAT:
        r->has_only_counts = true;
        break;
    case FEATURE_DIR_FORMAT:
        r->has_more_files = take_u64(&c) > 0;
        break;
    case FEATURE_CLOCK_DATA:
        take_u64(&c); /* a version, and which clock */
        r->wall_nanos = take_u64(&c);
        r->clock_nanos = take_u64(&c);
        break;
    default:
        break;
    }
    return !c.overrun;
}

bool recording_note(struct perf_recording *r, struct record record)
{
    struct cursor c = {record.body};
    switch (record.type) {
    case RECORD_ATTR: {
        const struct str attr = take_bytes(&c, c.rest.len < 8 ? 0 : load_le32(c.rest.ptr + 4));
        add_event(r, attr, c.rest);
        return attr.len >= SMALLEST_ATTR;
    }
    case RECORD_BUILD_ID:
        return add_build_id(r, record);
    case RECORD_AUXTRACE_INFO:
        return r->has_trace = true;
    case RECORD_EVENT_UPDATE: {
        const uint64_t kind = take_u64(&c);
        const uint32_t event = recording_find_event(r, take_u64(&c));
        if (kind == UPDATE_OF_NAME && event != NO_INDEX)
            r->events.items[event].name = builder_string(r->builder, until_nul(c.rest));
        return !c.overrun;
    }
    case RECORD_FEATURE: {
        const uint64_t feature = take_u64(&c);
        return !c.overrun && read_feature(r, feature, c.rest);
    }
    default:
        return true;
    }
}

bool recording_is_piped(struct str head)
{
    return head.len >= PIPE_HEADER_SIZE && load_le64(head.ptr + 8) == PIPE_HEADER_SIZE;
}

bool recording_read_pipe(struct perf_recording *r, struct stream *stream, size_t *size,
                         struct error *err)
{
    for (*size = PIPE_HEADER_SIZE; stream_need(stream, *size + RECORD_HEADER_SIZE);) {
        const uint32_t type = load_le32(stream->pos + *size);
        size_t length = record_size((const char *)stream->pos + *size);
        if (type < RECORD_ATTR || type == RECORD_COMPRESSED || type >= RECORD_COMPRESSED2 ||
            length < RECORD_HEADER_SIZE || *size > MAX_RECORD_SIZE ||
            !stream_need(stream, *size + length))
            break;
        const struct record record = record_at((const char *)stream->pos + *size);
        if (!recording_note(r, record))
            return fail(err, "the record at offset %zu is damaged", *size);
        /* The formats of the tracepoints follow their record, whose size leaves them out. */
        if (type == RECORD_TRACING_DATA)
            length += take_u32(&(struct cursor){record.body});
        if (length > MAX_RECORD_SIZE || !stream_need(stream, *size + length))
            return fail(err, "the file is cut short, in the record at offset %zu", *size);
        *size += length;
    }
    return r->events.len || fail(err, "the file is cut short or damaged, at offset %zu", *size);
}

/* Takes an offset and a size. False if the file ends before the part that they describe does. */
static bool take_section(struct cursor *c, struct str file, struct str *section)
{
    const uint64_t offset = take_u64(c), size = take_u64(c);
    *section = str_take(str_drop(file, offset), size);
    return !c->overrun && section->len == size;
}

/* After the records, each feature that the header has a bit for has a section. */
static bool read_features(struct perf_recording *r, struct str file, struct str bits,
                          const char *end, struct error *err)
{
    struct cursor c = {str_between(end, str_end(file))};
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
        struct str section;
        if (!(bits.ptr[feature / 8] >> feature % 8 & 1))
            continue;
        if (!take_section(&c, file, &section)) {
            builder_cut_short(r->builder, "it ends at offset %zu, after the last sample", file.len);
            return true;
        }
        if (!read_feature(r, feature, section))
            return fail(err, "the section at offset %td is damaged", section.ptr - file.ptr);
        end = MAX(end, str_end(section));
    }
    return !str_starts_with(str_between(end, str_end(file)), STR(PERF_MAGIC)) ||
           fail(err, "this holds several recordings, one after another; give each as a file");
}

bool recording_read_file(struct perf_recording *r, struct str file, struct str *records,
                         struct error *err)
{
    if (file.len < FILE_HEADER_SIZE)
        return fail(err, "the file is cut short, in its header");
    struct cursor header = {str_drop(file, strlen(PERF_MAGIC))};
    const uint64_t header_size = take_u64(&header), attr_size = take_u64(&header);
    struct str attrs, ids;
    if (header_size < FILE_HEADER_SIZE || attr_size < SMALLEST_ATTR + SECTION_SIZE ||
        !take_section(&header, file, &attrs) || attrs.len < attr_size)
        return fail(err, "the file is cut short, or its header is damaged at offset 8 to 40");
    size_t id_bytes = 0;
    for (struct cursor c = {attrs}; c.rest.len >= attr_size;) {
        const struct str attr = take_bytes(&c, attr_size - SECTION_SIZE);
        if (!take_section(&c, file, &ids) || (id_bytes += ids.len) > file.len)
            return fail(err, "the event at offset %td is damaged", attr.ptr - file.ptr);
        add_event(r, attr, ids);
    }
    const bool is_whole = take_section(&header, file, records);
    take_bytes(&header, SECTION_SIZE); /* no longer in use */
    const struct str bits = take_bytes(&header, FEATURE_COUNT / 8);
    if (is_whole && records->len)
        return read_features(r, file, bits, str_end(*records), err);
    /* perf fills in the size of the records last of all. */
    *records = str_between(records->ptr, str_end(file));
    r->has_more_files = bits.ptr[FEATURE_DIR_FORMAT / 8] >> FEATURE_DIR_FORMAT % 8 & 1;
    builder_cut_short(r->builder,
                      is_whole ? "perf was stopped before it finished it, at offset %zu"
                               : "it ends at offset %zu, among the samples",
                      file.len);
    return true;
}

enum machine recording_machine(const struct perf_recording *r, const struct perf_event *event)
{
    const struct str name = profile_string(&r->builder->profile, r->architecture);
    if (name.len ? str_is(name, "x86_64") : event->registers == X86_64_REGISTERS)
        return MACHINE_X86_64;
    if (name.len ? str_is(name, "aarch64") || str_is(name, "arm64")
                 : (event->registers & ARM64_REGISTERS) == ARM64_REGISTERS)
        return MACHINE_ARM64;
    return MACHINE_OTHER;
}

const char *recording_needs_perf(const struct perf_recording *r)
{
    if (r->has_trace)
        return "a hardware trace";
    vec_for_each (event, &r->events) {
        const struct str name = profile_string(&r->builder->profile, event->name);
        if (event->fields & SAMPLE_BRANCH_STACK && event->branch_fields & BRANCH_CALL_STACK)
            return "LBR stacks";
        if (event->flags & EVENT_DEFERS_CALLCHAIN)
            return "deferred stacks";
        if (event->fields & SAMPLE_RAW && str_starts_with(name, STR("offcpu-time")))
            return "off-CPU samples";
        if (event->fields & SAMPLE_STACK_USER && recording_machine(r, event) == MACHINE_OTHER)
            return "DWARF stacks of a machine other than x86-64 and arm64";
    }
    return NULL;
}

struct str recording_event_name(const struct perf_recording *r, struct perf_event *event)
{
    static const char *const common[][7] = {
        [TYPE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses", "branches",
                           "branch-misses", "bus-cycles"},
        [TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                           "cpu-migrations", "minor-faults", "major-faults"},
    };
    if (!event->name) {
        AUTO_OUT struct out name = {0};
        const uint32_t number = (uint32_t)event->config; /* the rest tells the kind of core */
        if (event->type < COUNT_OF(common) && number < COUNT_OF(common[0]))
            out_puts(&name, common[event->type][number]);
        else if (event->type == TYPE_TRACEPOINT)
            out_printf(&name, "tracepoint-%u", number);
        else
            out_printf(&name, "event-%u-%jx", event->type, (uintmax_t)event->config);
        out_puts(&name, event->flags & EVENT_EXCLUDES_KERNEL ? ":u"
                        : event->flags & EVENT_EXCLUDES_USER ? ":k"
                                                             : "");
        event->name = builder_string(r->builder, out_contents(&name));
    }
    return profile_string(&r->builder->profile, event->name);
}
