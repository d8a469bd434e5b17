/* Calls each helper that the checker stands in for. It is compiled for ARMv5, which needs them all. */

#include <stdint.h>

#define FORM(name) unsigned long form_##name(unsigned long a, unsigned long b, unsigned long c)
#define WIDE(high, low) ((uint64_t)(high) << 32 | (low))
#define MIXED(x, y) ((uint64_t)(x) * 3 + ((uint64_t)(x) >> 32) * 5 + (y) + ((uint64_t)(y) >> 32) * 7)

void reset(void) {}

/* The neighbour shows a store that is too wide. */
#define ATOMIC(name, type, call)                                             \
    FORM(name##_##type) {                                                    \
        type words[2] __attribute__((aligned(8))) = {WIDE(b, a), c};         \
        type *word = words, value = WIDE(c, b);                              \
        type expected = c & 1 ? words[0] : words[0] ^ WIDE(c & 2, c & 4);    \
        type result = call;                                                  \
        return MIXED(result, words[0]) + words[1];                           \
    }
#define SIZES(name, call) \
    ATOMIC(name, uint8_t, call) ATOMIC(name, int16_t, call) ATOMIC(name, uint32_t, call) ATOMIC(name, uint64_t, call)
#define OPERATION(name)                                           \
    SIZES(fetch_and_##name, __sync_fetch_and_##name(word, value)) \
    SIZES(name##_and_fetch, __sync_##name##_and_fetch(word, value))

OPERATION(add) OPERATION(sub) OPERATION(and) OPERATION(or) OPERATION(xor) OPERATION(nand)
SIZES(exchange, __sync_lock_test_and_set(word, value))
SIZES(value_swap, __sync_val_compare_and_swap(word, expected, value))
SIZES(bool_swap, __sync_bool_compare_and_swap(word, expected, value))
SIZES(release, (__sync_lock_release(word), __sync_synchronize(), 0))

FORM(unsigned_quotient) { return a / (b | 1); }
FORM(unsigned_remainder) { return a % (b | 1); }
FORM(signed_quotient) { return (long)(a | 1) / (long)(b | 2); }
FORM(signed_remainder) { return (long)(a | 1) % (long)(b | 2); }

FORM(switch) {
    switch (c & 7) {
    case 0: return a + b;
    case 1: return a - b;
    case 2: return a * b;
    case 3: return a ^ b;
    case 4: return a << 3;
    case 5: return b >> 2;
    default: return 9;
    }
}

__thread unsigned long own = 5;

FORM(thread_pointer) { return own + a; }

FORM(kernel_thread_pointer) {
    return ((void *(*)(void))0xffff0fe0)() == __builtin_thread_pointer();
}

FORM(kernel_swap) {
    unsigned long word = a;
    ((void (*)(void))0xffff0fa0)();
    int failed = ((int (*)(unsigned long, unsigned long, void *))0xffff0fc0)(a ^ (c & 1), b, &word);
    return word * 2 + !failed;
}

FORM(kernel_wide_swap) {
    uint64_t word = WIDE(a, b), old = word ^ WIDE(c & 1, c & 2), new = WIDE(c, a);
    int failed = ((int (*)(void *, void *, void *))0xffff0f60)(&old, &new, &word);
    return MIXED(word, !failed);
}
