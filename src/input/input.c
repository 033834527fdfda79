#include "input/input.h"

#include <errno.h>
#include <sys/stat.h>

#include "input/format.h"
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

static bool parse(struct stream *stream, struct builder *builder, struct error *err)
{
    enum { TEXT_ENOUGH = 10 };
    const struct str head = format_head(stream);
    const struct format *format = format_detect(head, err);
    /* One stray byte makes text look like protobuf, whose errors would then only mislead. */
    const bool is_text = format == &proto_format && printable_length(head) >= TEXT_ENOUGH;
    size_t text = 0;
    while (is_text && (uint8_t)head.ptr[text] >= '\t')
        text++;
    if (format && format->read(stream, builder, err))
        return true;
    return is_text && fail(err, "this is text with a control byte in it, at offset %zu", text);
}

bool input_read(struct source *source, struct input_options options, struct profile *profile,
                struct error *err)
{
    AUTO_STREAM struct stream stream;
    stream_init(&stream, source);
    AUTO_BUILDER struct builder builder;
    builder_init(&builder);
    builder.keeps_times = options.keep_times;
    const bool parsed = input_unwrap(&stream, options.large, err) &&
                        (options.format ? options.format->read(&stream, &builder, err)
                                        : parse(&stream, &builder, err));
    /* Whatever the reader made of an input that broke off, the break is the cause. */
    if (stream.failed)
        *err = stream.error;
    return parsed && !stream.failed && builder_finish(&builder, profile, err);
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
    return input_read(source_from_fd(fd), options, profile, err);
}
