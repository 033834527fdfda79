/* A program for perf to record: sorter SECONDS. Two threads sort numbers as text, many ways. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WORDS = 200, WORD_SIZE = 16 };

static time_t deadline;

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static int by_value(const void *a, const void *b)
{
    const double left = strtod(a, NULL), right = strtod(b, NULL);
    return (left > right) - (left < right);
}

static __attribute__((noinline)) unsigned sort_words(unsigned seed)
{
    char(*words)[WORD_SIZE] = malloc(WORDS * sizeof *words);
    if (!words)
        abort();
    for (int i = 0; i < WORDS; i++)
        snprintf(words[i], WORD_SIZE, "%d", rand_r(&seed));
    qsort(words, WORDS, WORD_SIZE, seed % 8 ? by_text : by_value);
    for (int round = 0; round < 20; round++)
        for (int i = 0; i < WORDS; i++)
            seed = seed * 31 + (unsigned char)words[i][seed % 4];
    free(words);
    return seed;
}

/* Stages call each other in an order that the seed decides, so that the stacks are many. */
static unsigned next_stage(unsigned seed, int depth);

#define STAGE(name, salt)                                                                          \
    static __attribute__((noinline)) unsigned name(unsigned seed, int depth)                       \
    {                                                                                              \
        return (depth ? next_stage(seed * 69069 + (salt), depth - 1) : sort_words(seed)) ^ (salt); \
    }
STAGE(parse, 1)
STAGE(check, 2)
STAGE(plan, 3)
STAGE(render, 4)

static unsigned next_stage(unsigned seed, int depth)
{
    static unsigned (*const stages[])(unsigned, int) = {parse, check, plan, render};
    return stages[seed >> 30](seed, depth) + 1;
}

static void *work(void *state)
{
    unsigned *seed = state;
    for (unsigned round = 0; time(NULL) < deadline; round++)
        *seed = next_stage(*seed + round, (int)(round % 12));
    return NULL;
}

int main(int argc, char **argv)
{
    unsigned seeds[] = {1, 2};
    pthread_t other;
    if (argc != 2)
        return 2;
    deadline = time(NULL) + strtol(argv[1], NULL, 10);
    if (pthread_create(&other, NULL, work, &seeds[0]))
        return 2;
    work(&seeds[1]);
    return pthread_join(other, NULL);
}
