@ Each way from one instruction set to the same or the other, and each relocation that takes one.

	.syntax unified
	.arch armv7-a

	.macro function name, set
	.section .text.\name, "ax", %progbits
	.\set
	.p2align 2
	.globl \name
	.type \name, %function
\name:
	.endm

	function reset, arm
	bx lr

	.macro callees set
	function \set\()_bx, \set
	add r0, r0, r1, lsl #1
	bx lr
	function \set\()_pop, \set
	push {r4, lr}
	eor r0, r2
	pop {r4, pc}
	function \set\()_ldr, \set
	str lr, [sp, #-8]!
	sub r0, r2
	ldr pc, [sp], #8
	.endm
	callees arm
	callees thumb

	.macro form set, body:vararg
	function form_\@, \set
	push {r4, lr}
	.irp statements, \body
	\statements
	.endr
	pop {r4, pc}
	.ltorg
	.endm

	.macro callers set, to, ahead
	form \set, "bl \to\()_bx; nop; bl \to\()_pop; blx \to\()_ldr"
	form \set, "cmp r0, r1; it hi; blhi \to\()_bx"
	form \set, "pop {r4, lr}; b \to\()_bx"
	form \set, "pop {r4, lr}; cmp r0, r1; bhi \to\()_pop; bx lr"
	form \set, "ldr r3, =\to\()_bx; blx r3"
	form \set, "movw r3, #:lower16:\to\()_bx; movt r3, #:upper16:\to\()_bx; blx r3"
	form \set, "movw r3, #:lower16:\to\()_bx - 1f - \ahead; movt r3, #:upper16:\to\()_bx - 1f - \ahead; 1: add r3, pc; blx r3"
	form \set, "pop {r4, lr}; ldr pc, =\to\()_bx"
	.endm
	callers arm, arm, 8
	callers arm, thumb, 8
	callers thumb, arm, 4
	callers thumb, thumb, 4

	form arm, "ldr r3, =thumb_bx; mov lr, pc; mov pc, r3"
	form thumb, "nop; bx pc; nop; .arm; add r0, r1"
	form thumb, "b.w 1f; .pushsection .text.cold; nop; 1: add r0, r1; b.w 2f; .popsection; 2:"
	form thumb, "movw r3, #:lower16:words - 4; movt r3, #:upper16:words - 4; ldr r0, [r3, #8]"

@ A thread-local variable, through a descriptor.
	form arm, "ldr r0, 2f; 1: bl own(tlscall); mrc p15, 0, r1, c13, c0, 3; ldr r0, [r0, r1]; pop {r4, pc}; 2: .word own(tlsdesc) + (. - 1b)"
	form thumb, "ldr r0, 2f; 1: bl own(tlscall); mrc p15, 0, r1, c13, c0, 3; ldr r0, [r0, r1]; pop {r4, pc}; .p2align 2; 2: .word own(tlsdesc) + (. - 1b + 1)"

	.section .rodata
words:
	.word 3, 5

	.section .tdata, "awT", %progbits
	.p2align 2
	.word 7
own:
	.word 11
