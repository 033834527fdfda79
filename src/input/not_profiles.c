/* Names the files that people mistake for a profile, and says what to do instead. */
#include <strings.h>

#include "input/format.h"
#include "input/proto/wire.h"
#include "input/stream/lines.h"

#define EXECUTABLE "this is an executable, not a profile; give the profile after it"
#define OTLP "this is OpenTelemetry (OTLP) data, which cprof does not read; export it as pprof"
#define WIDE_TEXT "this text is in UTF-16 or UTF-32; save it as UTF-8"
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
    SIGNATURE("FLR\0", "this is a Java Flight Recorder (JFR) file, which cprof does not read; "
                       "convert it to pprof or to folded stacks"),
    SIGNATURE("JAVA PROFILE 1.", "this is a Java heap dump (HPROF), not a profile"),
    SIGNATURE("go1.7 heap dump", "this is a Go heap dump, not a profile"),
    SIGNATURE("PK\3\4", "this is a zip archive; unpack it, and give cprof the directory"),
    SIGNATURE("\3757zXZ\0", UNPACK("xz")),
    SIGNATURE("BZh91AY", UNPACK("bzip2")),
    SIGNATURE("\2!L\x18", UNPACK("LZ4's legacy format")),
    SIGNATURE("\x89PNG", "this is a PNG image, not a profile"),
    SIGNATURE("%PDF-", "this is a PDF document, not a profile"),
    SIGNATURE("\xff\xfe", WIDE_TEXT),
    SIGNATURE("\xfe\xff", WIDE_TEXT),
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

const char *describe_other_binary(struct str head)
{
    enum { TAR_MAGIC_OFFSET = 257 };
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (str_starts_with(head, signatures[i].start))
            return signatures[i].description;
    if (str_starts_with(str_drop(head, TAR_MAGIC_OFFSET), STR("ustar")) &&
        head.ptr[TAR_MAGIC_OFFSET - 1] == '\0')
        return "this is a tar archive; unpack it, and give cprof the directory";
    return is_unmarked_utf16(head) ? WIDE_TEXT : is_otlp(head) ? OTLP : NULL;
}

static bool starts_with_tag(struct str text, const char *tag)
{
    return text.len >= strlen(tag) && strncasecmp(text.ptr, tag, strlen(tag)) == 0;
}

static const char *describe_json(struct str text)
{
    if (str_find(text, STR("\"resourceProfiles\"")) || str_find(text, STR("\"resource_profiles\"")))
        return OTLP;
    if (str_find(text, STR("\"traceEvents\"")))
        return "this is a JSON trace of events, not a profile; record a .cpuprofile instead";
    if (str_find(text, STR("speedscope.app/file-format-schema")))
        return "this is speedscope's JSON, which cprof does not read; record folded stacks instead";
    if (scan(&text, "{ \"snapshot\"") || str_find(text, STR("\"selfSize\"")))
        return "this is JSON about V8's heap; of V8's files, cprof reads only .cpuprofile";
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
        starts_with_tag(text, "<head>") || starts_with_tag(text, "<?xml"))
        return "this is an HTML page, not a profile";
    if (str_starts_with(text, STR("{")))
        return describe_json(text);
    if (memchr(text.ptr, '\r', text.len) && !memchr(text.ptr, '\n', text.len))
        return "the lines end with a carriage return alone; save the file with LF or CRLF";
    return NULL;
}
