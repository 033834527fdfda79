static volatile unsigned state;

static inline __attribute__((always_inline)) unsigned rotate(unsigned value)
{
    return state << 7 | value >> 25;
}

unsigned library_mix(unsigned value)
{
    state = rotate(value) + 1;
    return rotate(state);
}
