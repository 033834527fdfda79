// Has functions that are private to the file, for which GCC records no linker's name.
#define INLINE __attribute__((always_inline))

namespace shop {
template <class F> INLINE static inline long run(long n, F f)
{
    long sum = 0;
    for (long i = 0; i < n; i++)
        sum += f(i);
    return sum;
}

namespace {
struct Tax {
    INLINE long operator()(long i) const
    {
        volatile long rate = i;
        return rate * 9;
    }
};
}

long total(long n)
{
    volatile long k = n;
    const long plain = run(n, [&](long i) INLINE { return i * k; });
    const long generic = run(n, [&](auto i) INLINE { return i / k; });
    return plain + generic + run(n, Tax());
}
}

int main(int count, char **)
{
    volatile long k = count;
    return shop::run(count, [&](long i) INLINE { return i % k; }) + shop::total(count);
}
