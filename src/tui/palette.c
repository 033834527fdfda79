#include "tui/palette.h"

enum { RED, GREEN, BLUE, CHANNELS };

static int channel(uint32_t rgb, int which)
{
    return (int)(rgb >> 8 * (BLUE - which) & 0xff);
}

int palette_nearest_of_256(uint32_t rgb)
{
    /* Colours 16 to 231 are a cube with these levels on each axis. Greys follow. */
    static const int levels[] = {0, 95, 135, 175, 215, 255};
    enum { CUBE = 16, GREYS = 232, GREY_COUNT = 24, DARKEST_GREY = 8, GREY_STEP = 10 };
    const int mean = (channel(rgb, RED) + channel(rgb, GREEN) + channel(rgb, BLUE)) / CHANNELS;
    const int grey = MIN(MAX(mean - DARKEST_GREY + GREY_STEP / 2, 0) / GREY_STEP, GREY_COUNT - 1);
    int cube = 0, cube_error = 0, grey_error = 0;
    for (int which = RED; which < CHANNELS; which++) {
        const int value = channel(rgb, which);
        int step = 0;
        while (step + 1 < (int)COUNT_OF(levels) && value * 2 > levels[step] + levels[step + 1])
            step++;
        cube = cube * (int)COUNT_OF(levels) + step;
        cube_error += abs(value - levels[step]);
        grey_error += abs(value - (DARKEST_GREY + grey * GREY_STEP));
    }
    return grey_error < cube_error ? GREYS + grey : CUBE + cube;
}

int palette_nearest_of_8(uint32_t rgb)
{
    enum { BLACK = 0, WHITE = 7, DARK = 0x90, GREYISH = 16 };
    int most = 0, least = 0xff;
    for (int which = RED; which < CHANNELS; which++) {
        most = MAX(most, channel(rgb, which));
        least = MIN(least, channel(rgb, which));
    }
    if (most < DARK || most - least < GREYISH)
        return most < DARK ? BLACK : WHITE;
    /* A colour's number has one bit for each channel that is on. */
    int number = 0;
    for (int which = RED; which < CHANNELS; which++)
        number |= (channel(rgb, which) * 2 > most + least) << which;
    return number;
}
