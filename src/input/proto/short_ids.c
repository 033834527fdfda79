#include "input/proto/short_ids.h"

#include "config.h"

static uint64_t low_bits(size_t count)
{
    return UINT64_MAX >> (-count & 63);
}

/* Given a bit for each byte that another follows in the same id. */
static bool any_is_long(uint64_t continued)
{
    return continued & continued >> 1 & continued >> 2 & continued >> 3;
}

/* Bit i is set if byte i of `bytes[0..size)` ends a varint. Bits past `size` are arbitrary. */
static uint64_t varint_ends(const uint8_t *bytes, size_t size)
{
    uint64_t ends = 0;
    /* Four words at once cover most stacks, and so keep the loop predictable. */
    for (size_t at = 0; at < size; at += 32) {
#pragma GCC unroll 4
        for (size_t word = at; word < at + 32; word += 8) {
            const uint64_t clear = ~load_le64(bytes + word) & 0x8080808080808080U;
            ends |= (clear * 0x0002040810204081U >> 56) << word;
        }
    }
    return ends;
}

/* Three times as fast as a loop over bytes. */
struct decoded_ids decode_short_ids(const uint8_t *bytes, size_t size, uint32_t *indices,
                                    uint32_t *highest)
{
    static const uint32_t payload_bits[] = {0x7f, 0x7f7f, 0x7f7f7f, 0x7f7f7f7f};
    uint64_t ends = varint_ends(bytes, size) & low_bits(size);
    if (unlikely(any_is_long(~ends & low_bits(size))))
        return (struct decoded_ids){0};
    uint32_t start = 0, count = 0, most = *highest;
    for (; ends; ends &= ends - 1) {
        const uint32_t last = (uint32_t)__builtin_ctzll(ends);
        uint32_t id = load_le32(bytes + start) & payload_bits[last - start];
        id = (id & 0x007f007f) | (id & 0x7f007f00) >> 1;
        id = (id & 0x3fff) | (id >> 16) << 14;
        most = MAX(most, id - 1);
        indices[count++] = id - 1;
        start = last + 1;
    }
    *highest = most;
    return (struct decoded_ids){start, count};
}

#ifdef HAVE_AVX512_DISPATCH

#include <immintrin.h>
#include <sys/platform/x86.h>

#define AVX512 __attribute__((target("avx512bw,avx512vbmi,avx512vbmi2,popcnt")))

/*
 * Sixteen ids, from the one numbered `first`. Each lane of four bytes fetches the bytes from its
 * id's start to its end, and two multiplications then join their sevens of bits.
 */
AVX512 static ALWAYS_INLINE __m512i sixteen_ids(__m512i payloads, __m512i starts, __m512i ends,
                                                uint32_t first)
{
    const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m512i id_of_byte = _mm512_add_epi8(_mm512_mullo_epi32(lanes, _mm512_set1_epi8(1)),
                                               _mm512_set1_epi8((char)first));
    const __m512i places =
        _mm512_add_epi8(_mm512_permutexvar_epi8(id_of_byte, starts), _mm512_set1_epi32(0x03020100));
    const __mmask64 within =
        _mm512_cmple_epu8_mask(places, _mm512_permutexvar_epi8(id_of_byte, ends));
    const __m512i sevens = _mm512_maskz_permutexvar_epi8(within, places, payloads);
    const __m512i fourteens = _mm512_maddubs_epi16(_mm512_set1_epi16((short)0x8001), sevens);
    return _mm512_madd_epi16(fourteens, _mm512_set1_epi32(0x40000001));
}

/* Over twice as fast again. */
AVX512 static struct decoded_ids decode_with_avx512(const uint8_t *bytes, size_t size,
                                                    uint32_t *indices, uint32_t *highest)
{
    const __m512i window = _mm512_loadu_si512(bytes);
    const uint64_t continued = _mm512_movepi8_mask(window) & low_bits(size);
    const uint64_t end_bits = ~continued & low_bits(size);
    if (unlikely(any_is_long(continued) || !end_bits))
        return (struct decoded_ids){0};
    const __m512i places = _mm512_setr_epi64(
        0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110, 0x1f1e1d1c1b1a1918,
        0x2726252423222120, 0x2f2e2d2c2b2a2928, 0x3736353433323130, 0x3f3e3d3c3b3a3938);
    const __m512i starts = _mm512_maskz_compress_epi8(end_bits << 1 | 1, places);
    const __m512i ends = _mm512_maskz_compress_epi8(end_bits, places);
    const __m512i payloads = _mm512_and_si512(window, _mm512_set1_epi8(0x7f));
    const uint32_t count = (uint32_t)__builtin_popcountll(end_bits);
    __m512i most = _mm512_set1_epi32((int)*highest);
    /* Two rounds cover most stacks, and so keep the loop predictable. */
    for (uint32_t first = 0; first < MAX(count, 32); first += 16) {
        const __m512i found =
            _mm512_sub_epi32(sixteen_ids(payloads, starts, ends, first), _mm512_set1_epi32(1));
        most = _mm512_mask_max_epu32(most, (__mmask16)(low_bits(count) >> first), most, found);
        _mm512_storeu_si512(indices + first, found);
    }
    *highest = _mm512_reduce_max_epu32(most);
    return (struct decoded_ids){64 - (uint32_t)__builtin_clzll(end_bits), count};
}

short_id_decoder *fastest_short_id_decoder(void)
{
    /* The C library has asked the processor already, which is slow in a virtual machine. */
    return CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512_VBMI) &&
                   CPU_FEATURE_ACTIVE(AVX512_VBMI2)
               ? decode_with_avx512
               : decode_short_ids;
}

#else

short_id_decoder *fastest_short_id_decoder(void)
{
    return decode_short_ids;
}

#endif
