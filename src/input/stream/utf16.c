/* Text with a UTF-16 byte order mark, as PowerShell's redirection writes it, becomes UTF-8. */
#include <errno.h>
#include <iconv.h>

#include "input/stream/codec.h"

struct converter {
    iconv_t iconv;
    /* iconv writes only whole characters, and a step may be given less room than one takes. */
    char text[16 << 10];
    struct str waiting;
};

/* UTF-32's mark starts like UTF-16's. */
static bool recognizes(struct str head)
{
    return str_starts_with(head, STR("\xfe\xff")) ||
           (str_starts_with(head, STR("\xff\xfe")) && !str_starts_with(head, STR("\xff\xfe\0\0")));
}

static void *create(struct error *err)
{
    iconv_t iconv = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)iconv == -1) {
        error_set(err, "this system cannot convert UTF-16 text; save it as UTF-8");
        return NULL;
    }
    struct converter *self = mem_alloc(1, sizeof *self);
    self->iconv = iconv;
    self->waiting = STR("");
    return self;
}

static void destroy(void *state)
{
    iconv_close(((struct converter *)state)->iconv);
    free(state);
}

static enum codec_result step(void *state, struct codec_buffers *buffers, struct error *err)
{
    struct converter *self = state;
    if (!self->waiting.len) {
        char *in = (char *)buffers->in, *out = self->text;
        size_t left = (size_t)(buffers->in_end - buffers->in), room = sizeof self->text;
        if (iconv(self->iconv, &in, &left, &out, &room) == SIZE_MAX && errno == EILSEQ) {
            error_set(err, "half of a surrogate pair");
            return CODEC_FAILED;
        }
        buffers->in = (const uint8_t *)in;
        self->waiting = str_between(self->text, out);
    }
    const struct str next = str_take(self->waiting, (size_t)(buffers->out_end - buffers->out));
    memcpy(buffers->out, next.ptr, next.len);
    buffers->out += next.len;
    self->waiting = str_drop(self->waiting, next.len);
    return self->waiting.len || buffers->in < buffers->in_end ? CODEC_CONTINUES : CODEC_FRAME_ENDED;
}

const struct codec utf16_codec = {"UTF-16", recognizes, create, destroy, step, .is_unframed = true};
