// Gives a compiler a header to read and templates to instantiate.
#include <stddef.h>

template <size_t N> size_t count()
{
    if constexpr (N == 0)
        return 0;
    else
        return count<N - 1>() + 1;
}

size_t three()
{
    return count<3>();
}
