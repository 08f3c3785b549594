//go:build !purego

#include "textflag.h"

// These move each half of a register on by 512 bits. They are x^575 and x^511 modulo the polynomial, with their
// bits reversed as the CRC's are. A product of two such numbers comes out one bit short, hence not 576 and 512.
#define FOR_LOW_HALF $0x6ae3efbb9dd441f3
#define FOR_HIGH_HALF $0x081f6054a7842df4

#define FOLD(lane, offset) \
	MOVOU     offset(SI), X6  \
	MOVO      lane, X5        \
	PCLMULQDQ $0x00, X4, lane \
	PCLMULQDQ $0x11, X4, X5   \
	PXOR      X6, lane        \
	PXOR      X5, lane

// func foldCRC64(folded *[foldSize]byte, data []byte)
TEXT ·foldCRC64(SB), NOSPLIT, $0-32
	MOVQ       folded+0(FP), DI
	MOVQ       data_base+8(FP), SI
	MOVQ       data_len+16(FP), CX
	MOVQ       FOR_LOW_HALF, AX
	MOVQ       AX, X4
	MOVQ       FOR_HIGH_HALF, AX
	MOVQ       AX, X5
	PUNPCKLQDQ X5, X4
	MOVOU      0(DI), X0
	MOVOU      16(DI), X1
	MOVOU      32(DI), X2
	MOVOU      48(DI), X3

next:
	FOLD(X0, 0)
	FOLD(X1, 16)
	FOLD(X2, 32)
	FOLD(X3, 48)
	ADDQ  $64, SI
	SUBQ  $64, CX
	JG    next
	MOVOU X0, 0(DI)
	MOVOU X1, 16(DI)
	MOVOU X2, 32(DI)
	MOVOU X3, 48(DI)
	RET

// func cpuHasCLMUL() bool
TEXT ·cpuHasCLMUL(SB), NOSPLIT, $0-1
	MOVL  $1, AX
	XORL  CX, CX
	CPUID
	BTL   $1, CX
	SETCS ret+0(FP)
	RET
