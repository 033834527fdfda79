/*
 * A file is mapped, not read: nearly all of a recording with DWARF stacks is copies of stacks, of
 * which unwinding looks at a few words.
 */
#include "input/perf/lane.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "input/stream/codec.h"

enum { BUFFER_SIZE = 4 * (LARGEST_RECORD + 1), RELEASE_UNIT = 2 << 20, RECORDS_AHEAD = 6 };

bool lane_map(struct lane *lane, int fd, struct error *err)
{
    *lane = (struct lane){.file = STR(""), .rest = STR("")};
    struct stat status;
    if (fstat(fd, &status) != 0)
        return fail(err, "%s", strerror(errno));
    if (!status.st_size)
        return true;
    const void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return fail(err, "cannot map it into memory: %s", strerror(errno));
    lane->file = lane->rest = (struct str){bytes, (size_t)status.st_size};
    return true;
}

static void unmap_up_to(struct lane *lane, size_t offset)
{
    if (offset > lane->released && offset <= lane->file.len) {
        munmap((char *)lane->file.ptr + lane->released, offset - lane->released);
        lane->released = offset;
    }
}

void lane_release(struct lane *lane, uint64_t offset)
{
    unmap_up_to(lane, MIN(offset, lane->offset) / RELEASE_UNIT * RELEASE_UNIT);
}

void lane_deinit(struct lane *lane)
{
    unmap_up_to(lane, lane->file.len);
    if (lane->zstd)
        zstd_codec.destroy(lane->zstd);
    free(lane->buffer);
}

static bool reject(const struct lane *lane, const char *header, struct error *err)
{
    if (memcmp(header, PERF_MAGIC, RECORD_HEADER_SIZE) == 0)
        return fail(err, "this holds several recordings, one after another; give each as a file");
    return fail(err, "the record at offset %ju is damaged: it has type %u and size %zu",
                (uintmax_t)lane->offset, load_le32(header), record_size(header));
}

/* Takes a record off `*bytes`, or gives NULL if they hold less than a whole one. */
static ALWAYS_INLINE bool take_record(const struct lane *lane, struct str *bytes,
                                      const char **record, struct error *err)
{
    *record = NULL;
    if (bytes->len < RECORD_HEADER_SIZE)
        return true;
    const size_t size = record_size(bytes->ptr);
    if (unlikely(size < RECORD_HEADER_SIZE || load_le32(bytes->ptr) - 1 >= RECORD_TYPE_LIMIT))
        return reject(lane, bytes->ptr, err);
    if (likely(size <= bytes->len)) {
        *record = bytes->ptr;
        *bytes = str_drop(*bytes, size);
        /* Each record's place depends on the one before, but most are of the same size. */
        __builtin_prefetch(str_drop(*bytes, RECORDS_AHEAD * size).ptr);
    }
    return true;
}

static bool take_stored(struct lane *lane, const char **record, struct error *err)
{
    struct stream *stream = lane->stream;
    if (stream && stream_need(stream, RECORD_HEADER_SIZE))
        stream_need(stream, record_size((const char *)stream->pos));
    if (stream)
        lane->rest = stream_window(stream);
    lane->offset = stream ? stream_offset(stream) : (uint64_t)(lane->rest.ptr - lane->file.ptr);
    if (!take_record(lane, &lane->rest, record, err))
        return false;
    if (stream)
        stream->pos = (const uint8_t *)lane->rest.ptr;
    lane->ended = !*record;
    lane->cut = lane->ended && (lane->rest.len || lane->unpacked.len);
    return true;
}

/* All of a lane's compressed records are one zstd stream, and a record may span two of them. */
static bool unpack(struct lane *lane, struct error *err)
{
    if (!lane->zstd) {
        if (!(lane->zstd = zstd_codec.create(err)))
            return false;
        lane->buffer = mem_alloc(BUFFER_SIZE, 1);
        lane->unpacked.ptr = lane->buffer;
    }
    uint8_t *const buffer = memmove(lane->buffer, lane->unpacked.ptr, lane->unpacked.len);
    struct codec_buffers at = {(const uint8_t *)lane->packed.ptr,
                               (const uint8_t *)str_end(lane->packed), buffer + lane->unpacked.len,
                               buffer + BUFFER_SIZE};
    if (zstd_codec.step(lane->zstd, &at, err) == CODEC_FAILED)
        return fail_within(err, "the compressed record at offset %ju is damaged",
                           (uintmax_t)lane->offset);
    lane->packed = str_between((const char *)at.in, str_end(lane->packed));
    lane->unpacked = str_between(lane->buffer, (const char *)at.out);
    lane->may_hold_more = at.out == at.out_end;
    return true;
}

static bool next_unpacked(struct lane *lane, const char **record, struct error *err)
{
    while (take_record(lane, &lane->unpacked, record, err)) {
        if (*record || (!lane->packed.len && !lane->may_hold_more))
            return true;
        if (!unpack(lane, err))
            return false;
    }
    return false;
}

bool lane_next(struct lane *lane, const char **record, struct error *err)
{
    for (;;) {
        lane->is_lasting = false;
        if (lane->packed.ptr && !next_unpacked(lane, record, err))
            return false;
        if (lane->packed.ptr && *record)
            return true;
        lane->is_lasting = !lane->stream;
        if (!take_stored(lane, record, err))
            return false;
        const uint32_t type = *record ? load_le32(*record) : 0;
        if (likely(type != RECORD_COMPRESSED && type != RECORD_COMPRESSED2))
            return true;
        /* The second kind is padded, and says how much of it is data. */
        struct cursor c = {record_at(*record).body};
        lane->packed = type == RECORD_COMPRESSED ? c.rest : take_bytes(&c, take_u64(&c));
        if (c.overrun)
            return reject(lane, *record, err);
    }
}
