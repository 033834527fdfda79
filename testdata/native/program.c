/* Has inlining two deep, recursion, a static function and a call into library.c. */
#include <stdlib.h>

unsigned library_mix(unsigned value);

static volatile unsigned sink;

static inline __attribute__((always_inline)) void stir(unsigned value)
{
    sink = sink * 31 + value;
}

static inline __attribute__((always_inline)) void stir_twice(unsigned value)
{
    stir(value);
    stir(value >> 3);
}

__attribute__((noinline)) static void spin(unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++)
        stir_twice(i);
}

__attribute__((noinline)) unsigned descend(unsigned depth, unsigned rounds)
{
    if (depth)
        sink = descend(depth - 1, rounds);
    spin(rounds);
    return library_mix(sink);
}

int main(int argc, char **argv)
{
    return descend(3, argc > 1 ? (unsigned)atoi(argv[1]) : 1) == 1;
}
