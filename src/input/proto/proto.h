/* What the two halves of the profile.proto reader share: proto.c decodes, link.c resolves. */
#pragma once

#include "input/ids.h"
#include "input/proto/short_ids.h"
#include "profile/builder.h"
#include "profile/fields.h"
#include "util/out.h"

/*
 * Until it is linked, the builder's profile holds the file's string indices in place of string
 * ids, and references in place of indices.
 */
struct proto_reader {
    struct builder *builder;
    short_id_decoder *decode_ids;
    struct id_space mappings, functions, locations;
    VEC(string_id) strings;   /* by the file's index */
    VEC(struct label) labels; /* of the sample at hand */
    uint32_t highest_frame;
    size_t first_value_count, odd_value_count; /* in sample 0, and in one that differs if any */
    struct out header;                         /* the fields that protobuf-c reads, as they came */
    uint32_t header_fields, repeated_fields; /* a bit for each field number seen, and seen again */
};

/* A string index in 32 bits. One that does not fit stays out of range. */
static inline uint32_t narrow_string_index(uint64_t index)
{
    return (uint32_t)MIN(index, NO_INDEX);
}

MUST_CHECK bool proto_link(struct proto_reader *reader, struct error *err);
