/* Runs some code between known registers, flags and memory, and a hash of them all. */

typedef unsigned long word;

#define WORDS (64 / sizeof(word))

word memory[WORDS] __attribute__((aligned(16)));
unsigned char flags[sizeof(word) * 2];

void reset(void) {
    for (unsigned i = 0; i < sizeof flags; i++)
        flags[i] = 0;
}

static __attribute__((noinline)) void fill(word a, word b, word c) {
    for (unsigned i = 0; i < WORDS; i++)
        memory[i] = i % 3 == 0 ? a : i % 3 == 1 ? b : c;
}

static word mixed(word hash, word value) {
    hash = (hash ^ value) * 0x9e3779b1;
    return hash ^ hash >> 15;
}

static __attribute__((noinline)) word hashed(word a, word b, word c, word d, word moved) {
    word hash = mixed(mixed(mixed(mixed(mixed(0, a), b), c), d), moved);
    for (unsigned i = 0; i < WORDS; i++)
        hash = mixed(hash, memory[i]);
    for (unsigned i = 0; i < 5; i++)
        hash = mixed(hash, flags[i]);
    return hash;
}

#define CASE(name, code) \
    word name(word a, word d, word c) { \
        word b = a ^ d; \
        char *start = (char *)memory, *si = start + 32, *di = start + 16; \
        fill(a, d, c); \
        __asm__ volatile("movaps memory, %%xmm0; movaps memory+48, %%xmm1; cmp %%ecx, %%edx; " code \
                         "; movaps %%xmm0, memory" \
                         : "+a"(a), "+b"(b), "+c"(c), "+d"(d), "+S"(si), "+D"(di) \
                         : \
                         : "memory", "cc", "xmm0", "xmm1"); \
        return hashed(a, b, c, d, (si - start) * 256 + (di - start)); \
    }
