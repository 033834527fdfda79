/* What Go's text profiles and its goroutine dumps have in common. */
#pragma once

#include "input/stream/stream.h"
#include "profile/builder.h"

typedef VEC(struct label) label_vec;

/* Appends the labels in `{"key":"value", key: value}`, up to the first that is malformed. */
void go_parse_labels(struct str text, struct builder *builder, label_vec *labels);

/* Passes over a log, up to the first goroutine of a dump. False if there is none. */
bool go_skip_to_dump(struct stream *stream);
