/*
 * A program to record. It needs no C library, so its binary is small and the same code runs on
 * x86-64 and arm64. It forks, and the child takes another name.
 */
typedef unsigned long word;

static volatile word sink;

#ifdef __x86_64__
enum { EXIT = 60, CLONE = 56, WAIT = 61, PRCTL = 157, SLEEP = 35 };
__asm__(".globl _start\n.type _start, @function\n_start:\n.cfi_startproc\n.cfi_undefined rip\n"
        "xor %ebp, %ebp\ncall run\nhlt\n.cfi_endproc\n.size _start, . - _start");

static inline long call(long number, long a, long b)
{
    register long d __asm__("r10") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(0), "r"(d)
                     : "rcx", "r11", "memory");
    return number;
}
#else
enum { EXIT = 93, CLONE = 220, WAIT = 260, PRCTL = 167, SLEEP = 101 };
__asm__(".globl _start\n.type _start, @function\n_start:\n.cfi_startproc\n.cfi_undefined x30\n"
        "mov x29, 0\nbl run\nbrk 0\n.cfi_endproc\n.size _start, . - _start");

static inline long call(long number, long a, long b)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = 0, x3 __asm__("x3") = 0;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
}
#endif

static inline word mix(word hash, word i)
{
    return (hash * 31 + i) % (sink | 1000003);
}

__attribute__((noinline)) word spin(word rounds)
{
    word hash = 1;
    for (word i = 0; i < rounds; i++)
        hash = mix(hash, i);
    return hash;
}

/* Its frame has no fixed size. */
__attribute__((noinline)) word descend(word depth)
{
    volatile char *room = __builtin_alloca(depth + 1);
    room[0] = 1;
    return (depth ? descend(depth - 1) : spin(4000000)) + room[0];
}

/* Its frame is larger than the copy of the stack that is recorded. */
__attribute__((noinline)) word hoard(void)
{
    volatile char room[2000];
    room[0] = 1;
    return spin(2000000) + room[0];
}

__attribute__((noinline)) void nap(void)
{
    call(SLEEP, (long)(long[]){0, 1000000}, 0);
    sink = 0;
}

void run(void)
{
    enum { SIGCHLD = 17, SET_NAME = 15 };
    if (call(CLONE, SIGCHLD, 0) == 0) {
        call(PRCTL, SET_NAME, (long)"child");
        hoard();
        call(EXIT, 0, 0);
    }
    descend(2);
    for (int i = 0; i < 3; i++)
        nap();
    call(WAIT, -1, 0);
    call(EXIT, 0, 0);
}
