/* One entry for each thing that a linker does. */

#include "program.h"

/* second.c has a variable and a function of each of these names. */
static word same_name = 11;
APART static word same_function(word x) { return x + same_name; }

static word zeroed;
static unsigned char small = 200;

ENTRY(variables) {
    word before = exported + 3 * hidden + 5 * zeroed + 7 * small + exported_array[a & 7];
    exported = a, hidden = b, zeroed = c, small = a;
    return before + *OPAQUE(&exported) + 3 * *OPAQUE(&hidden) + 5 * *OPAQUE(&zeroed) + *OPAQUE(&small);
}

ENTRY(statics_of_one_name) {
    same_name += a;
    return same_function(b) + 3 * second_static(c);
}

static const struct node {
    const struct node *next;
    word value;
} last = {0, 5}, middle = {&last, 70}, head = {&middle, 900};

word *pointers[4] = {&exported, &exported_array[3], &hidden, &same_name};
word *past_the_end = exported_array + 8;

ENTRY(data_with_pointers) {
    word sum = *pointers[a & 3] + past_the_end[-1];
    for (const struct node *node = OPAQUE(&head); node; node = node->next) sum = 3 * sum + node->value;
    return sum;
}

static const signed char bytes[8] = {1, -2, 3, -4, 5, -6, 7, -8};
static const unsigned long long wide[2] = {0x0123456789abcdef, 0xfedcba9876543210};
/* A linker merges the tails of these. */
static const char *const strings[4] = {"spinlock", "lock", "unlock", "deadlock" + 2};

ENTRY(read_only_tables) {
    word sum = bytes[a & 7] + exported_table[b & 7] + (word)(wide[c & 1] >> 20);
    for (const char *letter = strings[a & 3]; *letter; letter++) sum = 3 * sum + *letter;
    return sum + OPAQUE("a literal")[b & 7];
}

/* Far enough apart that the low half of some address carries into the high half. */
static unsigned char large[0x18000];
static word aligned __attribute__((aligned(256))) = 6;

ENTRY(far_and_aligned_data) {
    large[0x4000] = a, large[0x8000] = b, large[0xc000] = c, large[0x17fff] = 9;
    unsigned char *start = OPAQUE(large);
    word sum = start[0] + start[0x4000] + 3 * start[0x8000] + 5 * start[0xc000] + start[0x17fff];
    return sum + (word)OPAQUE(&aligned) % 256 + aligned;
}

static word (*const functions[4])(word) = {same_function, exported_function, hidden_function, calls_back};
word (*writable_function)(word) = exported_function;

ENTRY(function_pointers) {
    word sum = functions[a & 3](b) + writable_function(c);
    writable_function = a & 1 ? hidden_function : same_function;
    return sum + (*OPAQUE(&writable_function))(c);
}

ENTRY(a_function_has_one_address) {
    return (address_of_exported_function() == exported_function) + 2 * (writable_function == exported_function) +
           4 * (OPAQUE(functions)[1] == address_of_exported_function()) + 8 * (functions[a & 3] == same_function);
}

ENTRY(jump_table) {
    switch (a & 15) {
    case 0: return b + c;
    case 1: return b - c;
    case 2: return exported_function(b) + 1;
    case 3: return b & c;
    case 4: b += exported; /* falls through */
    case 5: return b << 3;
    case 6: return hidden_function(c);
    case 7: return ~c;
    case 8: return b | c;
    default: return 77;
    }
}

ENTRY(addresses_of_labels) {
    static const void *const labels[2] = {&&one, &&other};
    static const int distances[2] = {&&third - &&third, &&fourth - &&third};
    goto *labels[a & 1];
one:
    b += 5;
other:
    goto *(&&third + distances[a >> 1 & 1]);
third:
    b ^= c;
fourth:
    return b;
}

word called_back(word x) { return x ^ 0x55; }
word aliased(word x) __attribute__((alias("called_back")));

ENTRY(calls_across_objects) { return exported_function(a) + 3 * hidden_function(b) + 5 * calls_back(c) + aliased(a); }

ENTRY(tail_call_across_objects) { return exported_function(a + b); }

__attribute__((weak)) word overridden = 1, kept = 2;
__attribute__((weak)) word overridden_function(word x) { return x + 100; }
__attribute__((weak)) word kept_function(word x) { return x + 200; }

ENTRY(weak_symbols) { return overridden + 3 * kept + 5 * overridden_function(a) + 7 * kept_function(b); }

/* second.c has the first larger, and gives the last a value. */
__attribute__((common)) word common[2], common_here, common_with_value;

ENTRY(common_symbols) {
    common[a & 1] = b, common_here = c;
    return second_common(a & 1) + 3 * common[1] + 5 * *OPAQUE(&common_here) + common_with_value;
}

APART __attribute__((cold)) static word seldom(word x) { return x + exported; }
APART __attribute__((section(".text.elsewhere"))) static word elsewhere(word x) { return same_function(x) + 1; }

/* Where it can, GCC moves the branch into a section of its own, which jumps back. */
ENTRY(cold_sections) {
    if (a & 1) b = seldom(b) + 3 * seldom(c);
    return elsewhere(b) + c;
}

__thread word initialised = 21, thread_zeroed;
static __thread word local_initialised = 34, local_zeroed;
static __thread unsigned char thread_bytes[5000];
static __thread unsigned short thread_aligned __attribute__((aligned(64))) = 55;
__thread word *thread_pointer = &exported_array[2];

ENTRY(thread_locals_start_as_declared) {
    return initialised + 3 * thread_zeroed + 5 * local_initialised + 7 * local_zeroed + 9 * *thread_pointer +
           11 * other_initialised + 13 * other_zeroed + 15 * other_hidden + thread_bytes[a & 4095];
}

ENTRY(thread_locals_keep_what_is_stored) {
    initialised += a, thread_zeroed += b, local_initialised += c, local_zeroed += a ^ b;
    other_initialised += b, other_zeroed += c, other_hidden += a;
    return thread_locals_start_as_declared(a, b, c) + second_thread_locals();
}

ENTRY(addresses_of_thread_locals) {
    *OPAQUE(&other_zeroed) = a, *OPAQUE(&local_zeroed) = b, thread_bytes[4999] = c;
    word sum = second_thread_locals() + local_zeroed + OPAQUE(thread_bytes)[4999];
    return sum + (word)OPAQUE(&thread_aligned) % 64 + *OPAQUE(&thread_aligned);
}

void reset(void) {
    same_name = 11, zeroed = 0, small = 200, writable_function = exported_function;
    common[0] = common[1] = common_here = 0;
    initialised = 21, thread_zeroed = 0, local_initialised = 34, local_zeroed = 0;
    reset_second();
}
