/* Does what driver.c does with no C library, since none is at hand for release 6. */

typedef unsigned long function(unsigned long, unsigned long, unsigned long);

#define CALL(name, a, b, c) function name;
#include "calls.h"
#undef CALL

static const struct call {
    function *code;
    unsigned long a, b, c;
} calls[] = {
#define CALL(name, a, b, c) {name, a, b, c},
#include "calls.h"
};

enum { EXIT = __SIZEOF_LONG__ == 4 ? 4001 : 5058, WRITE = __SIZEOF_LONG__ == 4 ? 4004 : 5001 };

static void system_call(long number, long first, const char *second, long third) {
    register long v0 __asm__("$2") = number, a0 __asm__("$4") = first, a2 __asm__("$6") = third;
    register const char *a1 __asm__("$5") = second;
    __asm__ volatile("syscall" : "+r"(v0) : "r"(a0), "r"(a1), "r"(a2) : "$7", "memory");
}

void __start(void) {
    static char line[] = "f 0123456789abcdef\n";
    for (const struct call *call = calls; call < calls + sizeof calls / sizeof *calls; call++) {
        unsigned long result = call->code(call->a, call->b, call->c);
        for (char *digit = line + 17; digit > line + 1; digit--, result >>= 4)
            *digit = "0123456789abcdef"[result & 15];
        system_call(WRITE, 1, line, sizeof line - 1);
    }
    system_call(EXIT, 0, 0, 0);
}
