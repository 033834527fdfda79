/* Takes secrets out of a message that quotes a server, which may have escaped or shortened them. */
#pragma once

#include "util/vec.h"

/*
 * Any long part of a secret is blotted out. A shorter part would match by chance, and give itself
 * away by doing so. The shortest secrets count only as whole words.
 */
enum { SHORTEST_PART = 6, SHORTEST_SECRET = 4 };

/* Writes an 'x' over each byte of `message` that belongs to one of the secrets. */
void blot_out(char *message, const string_list *secrets);
