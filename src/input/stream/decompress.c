#include "input/stream/codec.h"

/* No signature is longer, with the size that follows that of a skippable frame. */
enum { SIGNATURE_SIZE = 8 };

static const struct codec *const codecs[] = {&gzip_codec, &zstd_codec, &lz4_codec, &utf16_codec};

struct decompressor {
    struct source source;
    const struct codec *codec;
    void *state;
    struct stream input;
    bool in_frame;
};

/* Such a frame does not tell zstd from LZ4. */
static void skip_frames(struct stream *stream)
{
    while (stream_need(stream, SIGNATURE_SIZE) && is_skippable_frame(stream_window(stream))) {
        const uint64_t size = SIGNATURE_SIZE + (uint64_t)load_le32(stream->pos + 4);
        if (size > MAX_RECORD_SIZE || !stream_need(stream, size))
            return;
        stream->pos += size;
    }
}

const struct codec *codec_detect(struct stream *stream)
{
    skip_frames(stream);
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (codecs[i]->recognizes(stream_window(stream)))
            return codecs[i];
    return NULL;
}

/* One step of the codec. False on failure; otherwise the end is reached when nothing is left. */
static bool advance(struct decompressor *self, struct codec_buffers *buffers, struct error *err)
{
    struct stream *input = &self->input;
    const char *name = self->codec->name;
    if (!self->in_frame)
        stream_need(input, SIGNATURE_SIZE);
    if (!self->in_frame && !self->codec->is_unframed &&
        !self->codec->recognizes(stream_window(input)))
        return fail(err, "there is junk after the %s data, at offset %ju", name,
                    (uintmax_t)stream_offset(input));
    const uint8_t *const written = buffers->out;
    buffers->in = input->pos;
    buffers->in_end = input->end;
    const enum codec_result result = self->codec->step(self->state, buffers, err);
    if (result == CODEC_FAILED)
        return fail_within(err, "damaged %s data", name);
    self->in_frame = result == CODEC_CONTINUES;
    const bool stuck = self->in_frame && buffers->in == input->pos && buffers->out == written;
    input->pos = buffers->in;
    if (stuck && !stream_need(input, stream_available(input) + 1))
        return fail(err, "the %s data is cut short, at offset %ju", name,
                    (uintmax_t)input->end_offset);
    return true;
}

static ssize_t read_frames(struct source *source, uint8_t *buffer, size_t size, struct error *err)
{
    struct decompressor *self = (struct decompressor *)source;
    struct codec_buffers buffers = {.out = buffer, .out_end = buffer + MIN(size, INT32_MAX)};
    bool ok = true;
    while (ok && buffers.out < buffers.out_end && (stream_need(&self->input, 1) || self->in_frame))
        ok = advance(self, &buffers, err);
    if (self->input.failed)
        *err = self->input.error;
    return ok && !self->input.failed ? buffers.out - buffer : -1;
}

static void destroy(struct source *source)
{
    struct decompressor *self = (struct decompressor *)source;
    self->codec->destroy(self->state);
    stream_deinit(&self->input);
    free(self);
}

struct source *source_decompress(struct stream *compressed, const struct codec *codec,
                                 struct error *err)
{
    void *state = codec->create(err);
    if (!state)
        return NULL;
    struct decompressor *self = mem_alloc(1, sizeof *self);
    *self = (struct decompressor){{read_frames, destroy}, codec, state, *compressed, false};
    *compressed = (struct stream){0};
    return &self->source;
}
