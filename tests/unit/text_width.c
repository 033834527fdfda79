/* The widths are those of Unicode's East Asian Width and general category. */
#include "check.h"
#include "util/text.h"

static const struct {
    const char *text;
    size_t width;
} pieces[] = {
    {"a", 1},          {"\u00e9", 1}, {"e\u0301", 1},  {"\u6f22", 2}, {"\uff21", 2}, {"\ud55c", 2},
    {"\U0001f525", 2}, {"\u2588", 1}, {"\xc2\x9b", 8}, {"\n", 2},     {"\033", 4},   {"\xff", 4},
};

int main(void)
{
    enum { PIECES = 8 };
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        AUTO_OUT struct out out = {0};
        size_t ends[PIECES + 1] = {0}, widths[PIECES + 1] = {0};
        for (size_t i = 1; i <= PIECES; i++) {
            const size_t piece = random_below(&seed, COUNT_OF(pieces));
            out_puts(&out, pieces[piece].text);
            ends[i] = out.len;
            widths[i] = widths[i - 1] + pieces[piece].width;
        }
        const struct str text = out_contents(&out);
        CHECK(text_width(text) == widths[PIECES], "%s", text.ptr);
        const size_t room = random_below(&seed, widths[PIECES] + 2);
        size_t head = PIECES, tail = 0;
        while (widths[head] > room)
            head--;
        while (widths[PIECES] - widths[tail] > room)
            tail++;
        CHECK(text_head(text, room).len == ends[head], "%s in %zu", text.ptr, room);
        CHECK(text_tail(text, room).ptr == text.ptr + ends[tail], "%s in %zu", text.ptr, room);
    }
    return 0;
}
