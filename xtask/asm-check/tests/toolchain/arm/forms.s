@ One function for each `form`, which gives a hash of the registers, flags and memory that it leaves.
@ r0 to r3 hold any values, r5 is below 4, and r6 points into the middle of 32 bytes.

	.syntax unified
	.arch armv7ve
	.fpu neon-vfpv4

	.macro function name
	.globl \name
	.type \name, %function
\name:
	.endm

	.macro form body:vararg
	function form_\@
	push {r4-r8, lr}
	sub sp, #32
	eor r3, r0, r1, ror #7
	mov r6, sp
	stmia r6!, {r0-r3}
	mvn r3, r3
	stm r6, {r0-r3}
	and r5, r2, #3
	cmn r1, r2
	.irp statements, \body
	\statements
	.endr
	sub r6, sp, r6
	addmi r6, #0x100
	addeq r6, #0x200
	addcs r6, #0x400
	addvs r6, #0x800
	push {r1-r3, r6}
	movw r7, #40503
	.rept 12
	pop {r1}
	mla r0, r0, r7, r1
	.endr
	pop {r4-r8, pc}
	.ltorg
	.size form_\@, . - form_\@
	.endm

	.macro a32 body:vararg
	.if !THUMB
	form \body
	.endif
	.endm

	.macro thumb body:vararg
	.if THUMB
	form \body
	.endif
	.endm

	function reset
	bx lr

@ Flags, and the shifter's carry.
	.irp op, adcs, adds, ands, bics, eors, orrs, rsbs, sbcs, subs, adc, sbc, rsb
	form "\op r0, r0, r1"
	form "\op r0, r1, r2, lsr #32"
	form "\op r0, r1, #0xff000000"
	a32 "\op r0, r1, r2, lsl r3"
	.endr
	form "sbcs r0, ip, ip"
	a32 "rscs r0, r1, r2"
	thumb "orns r0, r1, r2, asr #3"
	.irp op, lsls, lsrs, asrs, rors
	form "\op r0, r1"
	form "\op r0, r1, r2"
	form "\op r0, r1, #1"
	form "\op r8, r1, #31; mov r0, r8"
	.endr
	.irp op, cmp, cmn, tst, teq, movs, mvns
	form "\op r0, r1"
	form "\op r0, #255"
	form "\op r0, #0x3fc"
	form "\op r0, r1, rrx"
	form "\op r0, r1, asr #32"
	a32 "\op r0, #4, 2"
	thumb "\op r0, #0x80808080"
	thumb "\op r0, #0xff00ff00"
	thumb "\op r0, #0x00010001"
	.endr
	form "negs r0, r1"
	form "rrxs r0, r1"
	form "movw r0, #0x8001; movt r1, #0x8001"
	thumb "addw r0, r1, #4095; subw r1, r2, #4095"
	.irp if, eq, ne, cs, cc, mi, pl, vs, vc, hi, ls, ge, lt, gt, le
	form "add\if r0, r1; subs\if r1, r2; b\if 1f; mvn r3, r3; 1:"
	.endr
	form "msr APSR_nzcvq, r0"
	form "mrs r0, APSR; lsr r0, #28"
	form "msr APSR_g, r2; sel r0, r0, r1"

@ Products, quotients and bits.
	form "muls r0, r1, r0"
	a32 "mlas r0, r1, r2, r3"
	.irp op, umulls, smulls, umlals, smlals
	a32 "\op r0, r1, r2, r3"
	.endr
	.irp op, mla, mls, umull, smull, umlal, smlal, umaal, smlabt, smlatb, smlawt, smlalbt, smmla, smmlar, smmls, smmlsr
	form "\op r0, r1, r2, r3"
	.endr
	.irp op, mul, sdiv, udiv, smulbb, smultt, smulwb, smmul, smmulr, qadd, qsub, qdadd, qdsub
	form "\op r0, r1, r2"
	.endr
	form "sdiv r0, r1, r5; udiv r1, r1, r5"
	.irp kind, s, u, q, uq, sh, uh
	.irp op, add8, add16, sub8, sub16
	form "usub8 r3, r3, r0; \kind\op r0, r0, r1; sel r1, r2, r3"
	.endr
	.endr
	.irp op, clz, rbit, rev, rev16, revsh
	form "\op r0, r1"
	.endr
	.irp size, b, h, b16
	form "sxt\size r0, r3; uxt\size r1, r3, ror #24"
	form "sxta\size r0, r1, r3, ror #8; uxta\size r1, r2, r3, ror #24"
	.endr
	form "ubfx r0, r3, #3, #29; sbfx r1, r3, #7, #9"
	form "bfi r0, r3, #5, #11; bfc r1, #0, #31"
	form "pkhbt r0, r1, r3, lsl #5; pkhtb r1, r2, r3, asr #20"
	form "ssat r0, #9, r0; usat r1, #9, r1; ssat r2, #32, r2, lsl #1; usat r3, #31, r3, asr #2"

@ Addresses.
	.irp op, ldr, ldrb, ldrsb, ldrh, ldrsh, str, strb, strh
	form "\op r0, [r6, r5]; \op r1, [r6, #-8]!; \op r2, [r6], #4; \op r3, [r6], #-4"
	a32 "\op r0, [r6, -r5]!; \op r1, [r6], r5"
	.endr
	a32 "ldr r0, [r6, -r5, lsl #2]; str r1, [r6], -r5, lsl #1"
	a32 "ldrt r0, [r6], #4; strbt r1, [r6], #1; ldrsht r2, [r6], #-2"
	thumb "ldrt r0, [r6, #4]; strht r1, [r6, #2]"
	form "ldrd r0, r1, [r6, #-8]!; strd r2, r3, [r6], #12"
	form "mov r0, r6; ldrd r0, r1, [r0]"
	thumb "ldrd r3, r0, [r6]; strd r2, r2, [r6, #8]"
	form "ldmdb r6!, {r0, r2}; stmia r6!, {r1, r2, r3}; stmdb r6, {r0, r1}"
	form "mov r1, r6; ldm r1, {r0, r1, r2}"
	a32 "ldmib r6!, {r0, r2}; stmda r6!, {r1, r3}; ldmda r6, {r1, r2}; stmib r6, {r0, r3}"
	form "mov r0, r6; stmia r0!, {r0, r1}; ldr r1, [r6]; sub r0, r1; sub r1, r6; str r0, [r6]"
	.irp size, , b, h
	form "1: ldrex\size r0, [r6]; strex\size r1, r3, [r6]; cmp r1, #0; bne 1b"
	.endr
	form "1: ldrexd r0, r1, [r6]; strexd r4, r2, r3, [r6]; cmp r4, #0; bne 1b"
	form "ldrex r0, [r6]; clrex; strex r1, r3, [r6]"

@ The value of pc, at each alignment.
	.irp before, "", "nop;"
	form "\before ldr r0, =0x12345678; ldrh r1, 1f; ldrd r2, r3, 1f; b 2f; .p2align 2; 1: .word 0x9abcdef0, 7; 2:"
	form "\before adr r0, 1f; ldr r0, [r0]; b 2f; .p2align 2; 1: .word 0x9abcdef0; 2:"
	form "b 2f; .p2align 2; 1: .word 0x9abcdef0; 2: \before adr r0, 1b; ldr r0, [r0]; ldr r1, 1b"
	form "\before vldr d0, 1f; vmov r0, r1, d0; b 2f; .p2align 2; 1: .word 5, 7; 2:"
	form "\before mov r0, pc; adr r1, 1f; subs r0, r1; movs r1, #0; .p2align 2; 1:"
	thumb "\before tbb [pc, r5]; 1: .byte 2, 3, 4, 5; adds r0, #1; adds r1, #1; adds r2, #1"
	thumb "\before tbh [pc, r5, lsl #1]; 1: .short 4, 5, 7, 6; adds r0, #1; adds r1, #1; adds r2, #1"
	thumb "\before lsls r5, #1; add pc, r5; nop; adds r0, #1; adds r1, #1; adds r2, #1"
	.endr
	a32 "add pc, pc, r5, lsl #2; nop; add r0, #1; add r1, #1; add r2, #1"
	@ Data that reads as one `it` inside another's block sets no condition on what follows it.
	thumb "b 1f; .short 0xbf01, 0xbf01, 0, 0, 0; 1: adds r0, #1"
	thumb "cbz r5, 1f; adds r0, #1; 1: cbnz r5, 2f; adds r1, #1; 2:"

@ The floating-point bank.
	form "vmov d0, r0, r1; vmov s2, s3, r2, r3; vmov r0, r1, s1, s2; vmov r2, s3; vmov.32 r3, d0[0]"
	form "vmov d17, r0, r1; vmov.f64 d1, d17; vmov s2, r2; vmov.f32 s0, s3; vmov.32 d0[1], r3; vstm r6, {d0-d1}"
	form "vldmdb r6!, {s1-s3}; vpush {s1-s3}; vpop {s4-s6}; vstr d2, [r6, #8]; vstmia r6!, {s5-s6}"
	.irp size, 8, 16, 32, 64
	form "vld1.\size {d16-d17}, [r6 :64]; sub r6, #16; vst1.\size {d17}, [r6]!; vst1.\size {d16}, [r6], r5"
	.endr
	form "vld1.32 {d0[1]}, [r6]!; vst1.32 {d0[1]}, [r6 :32]"
	.irp fill, "vmov.i8 q8, #0x81", "vmov.i16 q8, #0x8100", "vmvn.i32 q8, #0x8100", "vmov.i64 q8, #0xff0000ffff00ff00", "vdup.8 q8, r3", "vdup.32 q8, r3"
	form "\fill; vstm r6, {d16-d17}"
	.endr
	.irp op, vand, vbic, vorr, vorn, veor
	form "vmov d0, r0, r1; vmov d1, r2, r3; \op d0, d0, d1; vmov r0, r1, d0"
	.endr
