#include "input/input.h"

#include <errno.h>
#include <sys/stat.h>

#include "input/folded/folded.h"
#include "input/format.h"
#include "input/go/text.h"
#include "input/stream/codec.h"
#include "util/os/infile.h"
#include "util/os/parallel.h"
#include "util/text.h"

enum {
    /* A profile that a server compressed again has two layers. */
    MAX_COMPRESSION_LAYERS = 3,
    /* Below this, starting a thread costs about what it saves. */
    LARGE_FILE_SIZE = 128 << 10,
};

bool input_unwrap(struct stream *stream, bool large, struct error *err)
{
    const struct codec *codec;
    for (int layer = 0; (codec = codec_detect(stream)); layer++) {
        if (layer == MAX_COMPRESSION_LAYERS)
            return fail(err, "compressed more than %d times over", MAX_COMPRESSION_LAYERS);
        struct source *source = source_decompress(stream, codec, err);
        if (!source)
            return false;
        const bool ahead = large && layer == 0 && parallel_width() > 1;
        stream_init(stream, ahead ? source_read_ahead(source) : source);
    }
    return true;
}

static bool read_as(const struct format *format, struct stream *stream,
                    struct input_options options, struct profile *profile, struct error *err)
{
    AUTO_BUILDER struct builder builder;
    builder_init(&builder);
    builder.keeps_times = options.keep_times;
    const bool ok = format->read ? format->read(stream, &builder, err)
                                 : format->read_with_options(stream, &options, &builder, err);
    return ok && !stream->failed && builder_finish(&builder, profile, err);
}

/* Some readers trust that their header is there, and pass over what they do not know. */
static bool read_as_told(struct stream *stream, struct input_options options,
                         struct profile *profile, struct error *err)
{
    const struct format *format = options.format;
    const struct str head = format_head(stream);
    const bool fits =
        format == &folded_format || format == &folded_diff_format || format->recognizes(head);
    if (!read_as(format, stream, options, profile, err))
        return false;
    if (fits || profile->frames.len)
        return true;
    profile_deinit(profile);
    return fail(err, "-input_format=%s finds no stacks in this", format->name);
}

static bool read_any(struct stream *stream, struct input_options options, struct profile *profile,
                     struct error *err)
{
    enum { TEXT_ENOUGH = 10 };
    const struct str head = format_head(stream);
    const struct format *format = format_detect(head, err);
    /* One stray byte makes text look like protobuf, whose errors would then only mislead. */
    const bool is_stray = format == &proto_format && printable_length(head) >= TEXT_ENOUGH;
    size_t text = 0;
    while (is_stray && (uint8_t)head.ptr[text] >= '\t')
        text++;
    if (is_stray && go_dump_format.recognizes(head))
        format = &go_dump_format;
    const bool may_be_log =
        is_stray || (!format_has_signature(format) && !proto_format.recognizes(head));
    if (format && read_as(format, stream, options, profile, err))
        return true;
    /* A log may start with anything at all, and have a dump far beyond its head. */
    if (may_be_log && go_skip_to_dump(stream))
        return read_as(&go_dump_format, stream, options, profile, err);
    return is_stray && fail(err, "this is text with a control byte in it, at offset %zu", text);
}

/* A plain file need not be read to see that it is too large. perf.data is mapped, at any size. */
static bool check_size(struct stream *stream, struct error *err)
{
    struct stat status;
    const int fd = stream_whole_file(stream);
    return fd < 0 || fstat(fd, &status) != 0 || (uint64_t)status.st_size <= MAX_INPUT_SIZE ||
           perf_data_format.recognizes(format_head(stream)) ||
           fail(err, "larger than the limit of %d GiB", (int)(MAX_INPUT_SIZE >> 30));
}

bool input_read(struct source *source, struct input_options options, struct profile *profile,
                struct error *err)
{
    AUTO_STREAM struct stream stream;
    stream_init(&stream, source);
    const bool ok = input_unwrap(&stream, options.large, err) && check_size(&stream, err) &&
                    (options.format ? read_as_told(&stream, options, profile, err)
                                    : read_any(&stream, options, profile, err));
    /* Whatever the reader made of an input that broke off, the break is the cause. */
    if (stream.failed)
        *err = stream.error;
    return ok;
}

bool input_read_file(const char *path, struct input_options options, struct profile *profile,
                     struct error *err)
{
    const int fd = infile_open(path);
    if (fd < 0)
        return fail(err, "%s", strerror(errno));
    struct stat status;
    options.large =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size >= LARGE_FILE_SIZE;
    options.path = path;
    return input_read(source_from_fd(fd), options, profile, err);
}
