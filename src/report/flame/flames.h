/* The reports that draw the call tree, and what they have in common. */
#pragma once

#include "report/writers.h"

report_writer write_folded, write_flame, write_flamegraph;

/* A picture draws this many levels, and merges what lies deeper. */
enum { MAX_FLAME_DEPTH = 1024 };

/* Colours as 0xRRGGBB. In a diff, a frame's lies between the first and one of the next two. */
enum { SAME_COLOR = 0xdcdde1, GREW_COLOR = 0xf0705f, SHRANK_COLOR = 0x5f9df0 };

/* What has vanished is striped with the first of these. The second is for a search's matches. */
enum { STRIPE_COLOR = 0xb4d1f8, MATCH_COLOR = 0xffd23f };

enum diff_kind {
    DIFF_NONE,
    DIFF_CHANGES, /* some samples are negative; what did not change has cancelled out */
    DIFF_SIDES,   /* the negative samples are the whole of the base, so both sides are known */
};

enum diff_kind diff_kind_of(const struct view *view);

/* The colour of the node's package, as 0xRRGGBB. Dark text is readable on it. */
uint32_t node_color(const struct nodes *nodes, uint32_t node);

/* A diff's colour for a change, which runs from -1, for what vanished, to 1, for what is new. */
uint32_t diff_color(double change);
double branch_change(const struct branch *branch);

/* For a frame that is too narrow for its label. The result may live in `scratch`. */
struct str node_short_label(struct nodes *nodes, uint32_t node, struct out *scratch);

/* For one that is narrower still: the short label without its package and its Go receiver. */
struct str node_bare_label(const struct nodes *nodes, uint32_t node, struct str short_label);

/* What to call the profile: the main binary, or else the first file that was read. */
struct str profile_title(const struct dataset *data);

/* "+" for growth in a diff, and otherwise nothing: a negative value has its own sign. */
static inline const char *plus_sign(const struct view *view, int64_t value)
{
    return view->has_negatives && value > 0 ? "+" : "";
}

/* A share of the view's total, unpadded, and signed in a diff. */
struct quantity format_share(const struct view *view, int64_t value);
