/* Makes each call that calls.h lists, from fresh globals, and prints its result. */

#include <stdio.h>
#include <unistd.h>

typedef unsigned long function(unsigned long, unsigned long, unsigned long);

/* Gives every variable of the program under test its first value again. */
void reset(void);

#define CALL(name, a, b, c) function name;
#include "calls.h"
#undef CALL

static const struct call {
    const char *name;
    function *code;
    unsigned long a, b, c;
} calls[] = {
#define CALL(name, a, b, c) {#name, name, a, b, c},
#include "calls.h"
};

int main(void) {
    alarm(120);
    /* So that the last line shows where a crash came. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (const struct call *call = calls; call < calls + sizeof calls / sizeof *calls; call++) {
        printf("%s %lx\n", call->name, call->code(call->a, call->b, call->c));
        reset();
    }
    return 0;
}
