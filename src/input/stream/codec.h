/* Compression formats, and UTF-16. Each supplies one step of decoding; decompress.c does the rest.
 */
#pragma once

#include "input/stream/stream.h"

/* A step moves the pointers past what it has read and written. */
struct codec_buffers {
    const uint8_t *in, *in_end;
    uint8_t *out, *out_end;
};

enum codec_result { CODEC_CONTINUES, CODEC_FRAME_ENDED, CODEC_FAILED };

struct codec {
    const char *name;
    /* Whether a frame starts with these bytes. */
    bool (*recognizes)(struct str head);
    /* NULL on failure. */
    void *(*create)(struct error *err);
    void (*destroy)(void *state);
    /* After CODEC_FRAME_ENDED, it is ready for another frame. */
    enum codec_result (*step)(void *state, struct codec_buffers *buffers, struct error *err);
    /* Only the start has a signature, and a frame "ends" wherever the input may. */
    bool is_unframed;
};

/* By zlib or, where it is installed, by ISA-L, which is twice as fast. */
extern const struct codec gzip_codec;

static inline bool gzip_recognizes(struct str head)
{
    return str_starts_with(head, STR("\x1f\x8b"));
}

extern const struct codec zstd_codec, lz4_codec, utf16_codec;

/* Both formats let a file carry other data in such frames. */
static inline bool is_skippable_frame(struct str head)
{
    return head.len >= 4 && (load_le32(head.ptr) & ~0xfU) == 0x184d2a50;
}

static inline bool zstd_recognizes(struct str head)
{
    return str_starts_with(head, STR("\x28\xb5\x2f\xfd")) || is_skippable_frame(head);
}

static inline bool lz4_recognizes(struct str head)
{
    return str_starts_with(head, STR("\x04\x22\x4d\x18")) || is_skippable_frame(head);
}

/* The codec whose frame starts the stream, or NULL. Skippable frames are passed over. */
const struct codec *codec_detect(struct stream *stream);
/* Takes over the contents of `compressed`, and gives what its frames hold. NULL on failure. */
struct source *source_decompress(struct stream *compressed, const struct codec *codec,
                                 struct error *err);
