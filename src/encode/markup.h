#pragma once

#include "util/out.h"

/* Escapes text for HTML or SVG, as content or as a quoted attribute. */
void out_markup(struct out *out, struct str text);
