/* Names the files that people mistake for a profile, and says what to do instead. */
#include <strings.h>

#include "input/format.h"
#include "input/proto/wire.h"
#include "input/stream/lines.h"

#define EXECUTABLE "this is an executable, not a profile; give the profile after it"
#define OTLP "this is OpenTelemetry (OTLP) data, which cprof does not read; export it as pprof"
#define CALLGRIND                                                                                  \
    "this is Callgrind's format, which has no whole stacks; view it with KCachegrind, or record "  \
    "with perf instead"
#define METRICS                                                                                    \
    "this is a page of Prometheus metrics, not a profile; Go serves those under /debug/pprof/"
#define WIDE_TEXT "this text is in UTF-32, or in UTF-16 with no byte order mark; save it as UTF-8"
#define UNPACK(format) "this is compressed with " format "; cprof reads gzip, zstd and LZ4 frames"
#define SIGNATURE(bytes, description)                                                              \
    {                                                                                              \
        {bytes, sizeof(bytes) - 1}, description                                                    \
    }

static const struct {
    struct str start;
    const char *description;
} signatures[] = {
    SIGNATURE("\177ELF", EXECUTABLE),
    SIGNATURE("\xcf\xfa\xed\xfe", EXECUTABLE),
    SIGNATURE("\xca\xfe\xba\xbe", EXECUTABLE),
    SIGNATURE("MZ\x90\0", EXECUTABLE),
    SIGNATURE("MZx\0", EXECUTABLE),
    SIGNATURE("JAVA PROFILE 1.", "this is a Java heap dump (HPROF), not a profile"),
    SIGNATURE("go1.7 heap dump", "this is a Go heap dump, not a profile"),
    SIGNATURE("PK\3\4", "this is a zip archive; unpack it, and give cprof the directory"),
    SIGNATURE("\3757zXZ\0", UNPACK("xz")),
    SIGNATURE("BZh91AY", UNPACK("bzip2")),
    SIGNATURE("\2!L\x18", UNPACK("LZ4's legacy format")),
    SIGNATURE("\x89PNG", "this is a PNG image, not a profile"),
    SIGNATURE("%PDF-", "this is a PDF document, not a profile"),
    SIGNATURE("gmon\1\0",
              "this is gprof's gmon.out, which cprof does not read; record with perf instead"),
    SIGNATURE("--- symbol\n",
              "this is what gperftools' 'pprof --raw' writes; give cprof the binary and "
              "the original profile, or the output of 'pprof --collapsed'"),
    SIGNATURE("\xff\xfe\0\0", WIDE_TEXT),
    SIGNATURE("\0\0\xfe\xff", WIDE_TEXT),
};

/* Without a byte order mark, UTF-16 shows as ASCII in every other byte and zero in between. */
static bool is_unmarked_utf16(struct str head)
{
    const struct str start = str_take(head, 16);
    for (size_t i = 0; i + 1 < start.len; i += 2)
        if (start.ptr[i + (start.ptr[0] != 0)] || (uint8_t)start.ptr[i + !start.ptr[0]] < '\t')
            return false;
    return start.len >= 8;
}

/* OTLP starts with messages three deep. In profile.proto, field 1 holds only numbers. */
static bool is_otlp(struct str head)
{
    const char *fault = NULL;
    struct cursor c = {(const uint8_t *)head.ptr, (const uint8_t *)str_end(head), &fault};
    for (int depth = 0; depth < 3; depth++) {
        const uint64_t key = wire_varint(&c);
        if (key != WIRE_KEY(1, WIRE_BYTES) && (!depth || key != WIRE_KEY(2, WIRE_BYTES)))
            return false;
        if (!wire_varint(&c) && !depth)
            return false;
    }
    return !fault && memchr(head.ptr, '\0', head.len);
}

/* Python's marshal format: a dictionary, whose first key is a tuple of a file, a line and a name.
 */
static bool is_cprofile(struct str head)
{
    enum { SHARED = 0x80 }; /* this bit may be set in any type's code */
    return head.len > 3 && ((uint8_t)head.ptr[0] & ~SHARED) == '{' &&
           (((uint8_t)head.ptr[1] & ~SHARED) | 1) == ')' && head.ptr[2] == 3;
}

const char *describe_other_binary(struct str head)
{
    enum { TAR_MAGIC_OFFSET = 257 };
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (str_starts_with(head, signatures[i].start))
            return signatures[i].description;
    if (str_starts_with(str_drop(head, TAR_MAGIC_OFFSET), STR("ustar")) &&
        head.ptr[TAR_MAGIC_OFFSET - 1] == '\0')
        return "this is a tar archive; unpack it, and give cprof the directory";
    if (is_cprofile(head))
        return "this is Python's cProfile data, which has no whole stacks; record with 'py-spy "
               "record --format raw' instead";
    return is_unmarked_utf16(head) ? WIDE_TEXT : is_otlp(head) ? OTLP : NULL;
}

static bool starts_with_tag(struct str text, const char *tag)
{
    return text.len >= strlen(tag) && strncasecmp(text.ptr, tag, strlen(tag)) == 0;
}

static const char *describe_json(struct str text)
{
    if (scan(&text, "{ \"dhatFileVersion\""))
        return "this is DHAT's data, which cprof does not read; open it in dh_view.html, or record "
               "with gperftools' heap profiler or jemalloc";
    if (str_find(text, STR("\"resourceProfiles\"")) || str_find(text, STR("\"resource_profiles\"")))
        return OTLP;
    if (scan(&text, "{ \"snapshot\" : { \"meta\""))
        return "this is a V8 heap snapshot, which has objects and no stacks; record a heap profile "
               "with 'node --heap-prof'";
    return NULL;
}

/* Each of these texts is known by how one of its first lines starts. */
static const struct {
    const char *start, *description;
} telltales[] = {
    {"# callgrind format", CALLGRIND},
    {"events: ", CALLGRIND},
    {"time_unit: ", "this is massif's data, which cprof does not read; view it with ms_print, or "
                    "record with gperftools' heap profiler or jemalloc"},
    {"PeriodType: ", "this is the text that 'pprof -raw' prints; give cprof the profile itself"},
    {"Showing nodes accounting for",
     "this is a report, not a profile; give cprof the profile itself"},
    {"# HELP ", METRICS},
    {"# TYPE ", METRICS},
};

/* Not every exporter writes comments, but nearly all have labels: `name{key="value"} 3`. */
static bool is_labelled_metric(struct str line)
{
    struct str name, labels;
    return str_cut(line, '{', &name, &labels) && name.len && !memchr(name.ptr, ';', name.len) &&
           !memchr(name.ptr, ' ', name.len) && str_find(labels, STR("=\"")) &&
           str_find(labels, STR("\"} "));
}

static const char *describe_by_lines(struct str text)
{
    enum { LINES_SEARCHED = 24 };
    struct str line = str_take(text, 32);
    uint64_t version;
    if (scan(&line, "v %x %x\nX ", &version, &version) ||
        scan(&line, "v %x %x\nx ", &version, &version))
        return "this is heaptrack's data; 'heaptrack_print -F OUT' writes folded stacks, which "
               "cprof reads";
    for (int i = 0; i < LINES_SEARCHED && head_next_line(&text, &line); i++) {
        if (is_labelled_metric(line))
            return METRICS;
        for (size_t j = 0; j < COUNT_OF(telltales); j++)
            if (str_starts_with(line, str_of(telltales[j].start)))
                return telltales[j].description;
    }
    return NULL;
}

const char *describe_other_text(struct str head)
{
    const struct str text = str_trim(skip_bom(head));
    if (!text.len && head.len < FORMAT_HEAD_SIZE)
        return "the file is empty";
    if (starts_with_tag(text, "<svg") ||
        (starts_with_tag(text, "<?xml") && str_find(text, STR("<svg"))))
        return "this is an SVG picture, not a profile";
    if (starts_with_tag(text, "<!") || starts_with_tag(text, "<html") ||
        starts_with_tag(text, "<head>") ||
        (starts_with_tag(text, "<?xml") && str_find(text, STR("<html"))))
        return "this is an HTML page, not a profile";
    if (starts_with_tag(text, "<?xml"))
        return "this is XML, which cprof does not read; export the profile as pprof or as folded "
               "stacks";
    if (str_starts_with(text, STR("{")))
        return describe_json(text);
    if (memchr(text.ptr, '\r', text.len) && !memchr(text.ptr, '\n', text.len))
        return "the lines end with a carriage return alone; save the file with LF or CRLF";
    return describe_by_lines(text);
}
