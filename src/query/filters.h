/* The steps that view_init() takes, in this order. Each reads its settings from the view's query.
 */
#pragma once

#include "query/view.h"

/* The profile's own drop_frames and keep_frames. A bad pattern there is only a warning. */
void filter_drop_frames(struct view *view);
/* tagroot and tagleaf. */
MUST_CHECK bool filter_add_label_frames(struct view *view, struct error *err);
/* focus_row, ignore_row and hide_row. */
void filter_by_row(struct view *view);
/* focus, ignore, hide and show. */
MUST_CHECK bool filter_by_name(struct view *view, struct error *err);
MUST_CHECK bool filter_show_from(struct view *view, struct error *err);
/* tagfocus and tagignore. */
MUST_CHECK bool filter_by_label(struct view *view, struct error *err);
/* tagshow and taghide. */
MUST_CHECK bool filter_label_keys(struct view *view, struct error *err);
MUST_CHECK bool filter_prune_from(struct view *view, struct error *err);
/* `original` is the profile of which this is a view. */
MUST_CHECK bool filter_own(struct view *view, const struct profile *original, struct error *err);
void filter_noinlines(struct view *view);

static inline void view_note_match(struct view *view, const char *filter, bool given, bool matched)
{
    if (given && !matched)
        vec_push(&view->unmatched, filter);
}
