/* What first.c finds in another object. */

#include "program.h"

word exported = 1000, exported_array[8] = {2, 3, 5, 7, 11, 13, 17, 19}, hidden = 4000;
const unsigned short exported_table[8] = {100, 200, 300, 400, 50000, 600, 700, 800};

static word same_name = 22;
APART static word same_function(word x) { return x - same_name; }
word second_static(word x) { same_name++; return same_function(x); }

word exported_function(word x) { return 2 * x + exported; }
word hidden_function(word x) { return 4 * x + hidden; }
word calls_back(word x) { return called_back(x + 1) + 1; }
word (*address_of_exported_function(void))(word) { return exported_function; }

word overridden = 30;
word overridden_function(word x) { return x + 300; }

__attribute__((common)) word common[6];
word common_with_value = 44;

/* Spoils whatever follows `common`, unless the larger size won. */
word second_common(word index) {
    common[2] = common[3] = common[4] = common[5] = index + 1;
    return common[index];
}

__thread word other_initialised = 89, other_zeroed, other_hidden = 144;
static __thread word local_initialised = 233;

word second_thread_locals(void) { return other_initialised + 3 * other_zeroed + 5 * other_hidden + local_initialised++; }

void reset_second(void) {
    exported = 1000, hidden = 4000, same_name = 22;
    other_initialised = 89, other_zeroed = 0, other_hidden = 144, local_initialised = 233;
}
