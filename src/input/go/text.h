/* What Go's text profiles and its goroutine dumps have in common. */
#pragma once

#include "profile/builder.h"

typedef VEC(struct label) label_vec;

/* Appends the labels in `{"key":"value", key: value}`, up to the first that is malformed. */
void go_parse_labels(struct str text, struct builder *builder, label_vec *labels);
