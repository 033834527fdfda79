/* Burns CPU in two functions, three to one, and keeps memory from two others. */
#include <stdlib.h>

static volatile unsigned long sink;
static void *volatile kept;

__attribute__((noinline)) void heavy(void)
{
    for (long i = 0; i < 60000000; i++)
        sink += i;
}

__attribute__((noinline)) void light(void)
{
    for (long i = 0; i < 20000000; i++)
        sink += i;
}

__attribute__((noinline)) void keep_large(void)
{
    for (int i = 0; i < 30; i++)
        kept = malloc(1 << 20);
}

__attribute__((noinline)) void keep_small(void)
{
    for (int i = 0; i < 10000; i++)
        kept = malloc(1024);
}

int main(void)
{
    keep_large();
    keep_small();
    heavy();
    light();
    return 0;
}
