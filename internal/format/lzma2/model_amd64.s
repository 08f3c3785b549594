//go:build !purego

// This is decodePortable of model.go, step for step, with the range decoder of range.go as macros.
// It uses only instructions that every x86-64 processor has.
//
// No input can lead it outside its memory. The input's position has 16 bits, like the array's length.
// A table's index comes from the state, a mask or a tree's depth. Each match is checked against the output.

#include "go_asm.h"
#include "textflag.h"

#define WIDTH AX
#define CODE BX
#define IN R8
#define IN_AT R9
#define MODEL R10
#define STATE R11
#define OUT DI
#define AT SI

// P points to a probability or a tree. N is the node in the tree, and ODDS its probability.
#define P R12
#define N DX
#define ODDS CX

#define T0 R13
#define T1 R14
#define T2 R15

// A matched literal needs three more registers. It borrows these, and loads them again afterwards.
#define EXPECTED R10
#define AGREES R11
#define EXPECTED_BIT DI

#define POSITION 0(SP)
#define LENGTH 8(SP)
#define SAVED 16(SP)
#define LIMIT 24(SP)

#define RECENT(i) (model_recent+4*i)(MODEL)

#define REFILL \
	CMPL    WIDTH, $(1<<24)    \
	JAE     6(PC)              \
	MOVBLZX (IN)(IN_AT*1), T0  \
	SHLL    $8, WIDTH          \
	SHLL    $8, CODE           \
	ORL     T0, CODE           \
	INCW    IN_AT

// SPLIT leaves the bound between a 0 and a 1 in WIDTH, and the width of a 1 in T0.
#define SPLIT \
	MOVL  WIDTH, T0   \
	SHRL  $11, WIDTH  \
	IMULL ODDS, WIDTH \
	SUBL  WIDTH, T0

// IF_ONE decodes the bit at P. For a 0 it finishes the bit. For a 1 it jumps to a label, where TAKE_ONE must.
#define IF_ONE(label) \
	REFILL            \
	MOVWLZX (P), ODDS \
	SPLIT             \
	CMPL CODE, WIDTH  \
	JAE  label        \
	MOVL $2048, T1    \
	SUBL ODDS, T1     \
	SHRL $5, T1       \
	ADDL T1, ODDS     \
	MOVW ODDS, (P)

#define TAKE_ONE \
	SUBL WIDTH, CODE \
	MOVL T0, WIDTH   \
	MOVL ODDS, T1    \
	SHRL $5, T1      \
	SUBL T1, ODDS    \
	MOVW ODDS, (P)

// STEP decodes a bit without a branch. It sets the carry flag for a 0.
#define STEP \
	SPLIT               \
	MOVL    CODE, T1    \
	SUBL    WIDTH, CODE \
	CMOVLCC T0, WIDTH   \
	CMOVLCS T1, CODE

// DESCEND appends the bit of STEP to N, and adapts the probability at T2.
#define DESCEND \
	LEAL    -2017(ODDS), T1 \
	CMOVLCC ODDS, T1        \
	LEAL    1(N)(N*1), N    \
	SBBL    $0, N           \
	SARL    $5, T1          \
	SUBL    T1, ODDS        \
	MOVW    ODDS, (T2)

#define TREE_START \
	MOVL    $1, N \
	MOVWLZX 2(P), ODDS

// TREE_BIT loads the probabilities of both children, so that the next bit need not wait for memory.
#define TREE_BIT \
	REFILL                 \
	STEP                   \
	MOVWLZX (P)(N*4), T0   \
	MOVWLZX 2(P)(N*4), T1  \
	CMOVLCC T1, T0         \
	LEAQ    (P)(N*2), T2   \
	DESCEND                \
	MOVL    T0, ODDS

#define TREE_LAST_BIT \
	REFILL            \
	STEP              \
	LEAQ (P)(N*2), T2 \
	DESCEND

// These decode a number from the tree at P. N has it after a leading 1.
#define TREE_3 TREE_START; TREE_BIT; TREE_BIT; TREE_LAST_BIT
#define TREE_4 TREE_START; TREE_BIT; TREE_BIT; TREE_BIT; TREE_LAST_BIT
#define TREE_6 TREE_START; TREE_BIT; TREE_BIT; TREE_BIT; TREE_BIT; TREE_BIT; TREE_LAST_BIT
#define TREE_8 TREE_START; TREE_BIT; TREE_BIT; TREE_BIT; TREE_BIT; TREE_BIT; TREE_BIT; TREE_BIT; TREE_LAST_BIT

#define MATCHED_BIT \
	REFILL                              \
	ADDL    EXPECTED, EXPECTED          \
	MOVL    EXPECTED, EXPECTED_BIT      \
	ANDL    AGREES, EXPECTED_BIT        \
	LEAL    (AGREES)(EXPECTED_BIT*1), T2 \
	XORL    EXPECTED_BIT, AGREES        \
	ADDL    N, T2                       \
	MOVWLZX (P)(T2*2), ODDS             \
	LEAQ    (P)(T2*2), T2               \
	STEP                                \
	CMOVLCC EXPECTED_BIT, AGREES        \
	DESCEND

// BY_STATE points P into a table that the state selects from, and BY_POSITION into one that the position does too.
#define BY_STATE(table) LEAQ table(MODEL)(STATE*2), P

#define BY_POSITION(table) \
	MOVL STATE, T0    \
	SHLL $4, T0       \
	ADDL POSITION, T0 \
	LEAQ table(MODEL)(T0*2), P

// NUMBER_MODEL points P to one of an array of trees, which are 512 bytes each.
#define NUMBER_MODEL(array, base, index) \
	SHLL $9, index \
	LEAQ array(base)(index*1), P

// NEXT_STATE picks the state after a match, by whether a literal came before it.
#define NEXT_STATE(afterLiteral, afterMatch) \
	CMPL    STATE, $const_firstAfterMatch \
	MOVL    $afterLiteral, STATE          \
	MOVL    $afterMatch, T0               \
	CMOVLCC T0, STATE

// DECODE_LENGTH leaves a match's length less shortestMatch in N. The other arguments are labels of its own.
#define DECODE_LENGTH(lengths, longer, longest, done) \
	LEAQ (lengths+lengthModel_isLonger)(MODEL), P         \
	IF_ONE(longer)                                        \
	MOVL POSITION, T0                                     \
	NUMBER_MODEL((lengths+lengthModel_short), MODEL, T0)  \
	TREE_3                                                \
	SUBL $8, N                                            \
	JMP  done                                             \
longer:                                                   \
	TAKE_ONE                                              \
	LEAQ (lengths+lengthModel_isLongest)(MODEL), P        \
	IF_ONE(longest)                                       \
	MOVL POSITION, T0                                     \
	NUMBER_MODEL((lengths+lengthModel_middle), MODEL, T0) \
	TREE_3                                                \
	JMP  done                                             \
longest:                                                  \
	TAKE_ONE                                              \
	LEAQ (lengths+lengthModel_long)(MODEL), P             \
	TREE_8                                                \
	SUBL $(256-16), N                                     \
done:

// func decodeAMD64(m *model, c *rangeDecoder, out []byte, at, stop int, dropped, dictionary uint32) (reached int, ok bool)
TEXT ·decodeAMD64(SB), NOSPLIT, $32-73
	MOVQ    m+0(FP), MODEL
	MOVQ    c+8(FP), T0
	MOVQ    rangeDecoder_in(T0), IN
	MOVL    rangeDecoder_width(T0), WIDTH
	MOVL    rangeDecoder_code(T0), CODE
	MOVWLZX rangeDecoder_at(T0), IN_AT
	MOVQ    out_base+16(FP), OUT
	MOVQ    at+40(FP), AT
	MOVL    model_state(MODEL), STATE

symbol:
	CMPQ AT, stop+48(FP)
	JGE  stopped
	MOVL dropped+56(FP), N
	ADDL AT, N
	MOVL N, T0
	ANDL model_positionMask(MODEL), T0
	MOVL T0, POSITION
	BY_POSITION(model_isMatch)
	IF_ONE(match)

	// A literal. The position and the byte before it select one of 16 models, which are 2,048 bytes each.
	XORL    T0, T0
	TESTQ   AT, AT
	JZ      2(PC)
	MOVBLZX -1(OUT)(AT*1), T0
	ANDL    model_literalPositionMask(MODEL), N
	SHLL    $8, N
	ORL     T0, N
	MOVL    model_contextBits(MODEL), CX
	SHLL    CX, N
	ANDL    $0xf00, N
	LEAQ    model_literals(MODEL)(N*8), P
	CMPL    STATE, $const_firstAfterMatch
	JAE     matchedLiteral
	XORL    T0, T0
	SUBL    $3, STATE
	CMOVLCS T0, STATE
	TREE_8
	MOVB    N, (OUT)(AT*1)
	INCQ    AT
	JMP     symbol

matchedLiteral:
	MOVL    RECENT(0), T0
	MOVQ    AT, T1
	SUBQ    T0, T1
	JLE     failed
	SUBL    $3, STATE
	LEAL    -3(STATE), T0
	CMPL    STATE, $const_firstAfterMatch
	CMOVLCC T0, STATE
	MOVL    STATE, SAVED
	MOVBLZX -1(OUT)(T1*1), EXPECTED
	MOVL    $0x100, AGREES
	MOVL    $1, N
	MATCHED_BIT; MATCHED_BIT; MATCHED_BIT; MATCHED_BIT; MATCHED_BIT; MATCHED_BIT; MATCHED_BIT; MATCHED_BIT
	MOVQ    m+0(FP), MODEL
	MOVQ    out_base+16(FP), OUT
	MOVL    SAVED, STATE
	MOVB    N, (OUT)(AT*1)
	INCQ    AT
	JMP     symbol

match:
	TAKE_ONE
	BY_STATE(model_isRepeat)
	IF_ONE(repeat)

	// A match at a new distance.
	MOVL RECENT(2), T0
	MOVL RECENT(1), T1
	MOVL RECENT(0), T2
	MOVL T0, RECENT(3)
	MOVL T1, RECENT(2)
	MOVL T2, RECENT(1)
	NEXT_STATE(const_literalThenMatch, const_matchThenMatch)
	DECODE_LENGTH(model_matchLength, longerMatch, longestMatch, matchLengthDone)
	LEAL    const_shortestMatch(N), T0
	MOVL    T0, LENGTH
	MOVL    $3, T0
	CMPL    N, T0
	CMOVLCS N, T0
	NUMBER_MODEL(model_slots, MODEL, T0)
	TREE_6
	SUBL $64, N
	CMPL N, $4
	JB   distanceDone

	// The slot gives the two highest bits of the distance, in T2, and the count of the others, in CX.
	MOVL N, T2
	ANDL $1, T2
	ORL  $2, T2
	MOVL N, CX
	SHRL $1, CX
	DECL CX
	CMPL N, $const_firstDirectSlot
	JAE  directBits
	MOVL T2, SAVED
	MOVL $1, T0
	SHLL CX, T0
	MOVL T0, LIMIT
	NUMBER_MODEL(model_lowBits, MODEL, N)
	TREE_START

lowBit:
	TREE_BIT
	CMPL N, LIMIT
	JB   lowBit
	MOVL SAVED, T0

reverseLowBit:
	SHRL $1, N
	ADCL T0, T0
	CMPL N, $1
	JNE  reverseLowBit
	MOVL T0, N
	JMP  distanceDone

directBits:
	SUBL $4, CX

directBit:
	REFILL
	SHRL    $1, WIDTH
	MOVL    CODE, T0
	SUBL    WIDTH, CODE
	CMOVLCS T0, CODE
	LEAL    1(T2)(T2*1), T2
	SBBL    $0, T2
	DECL    CX
	JNZ     directBit
	SHLL    $4, T2
	MOVL    T2, SAVED
	LEAQ    model_aligned(MODEL), P
	TREE_4

	// Digit i of the constant is i with its four bits reversed. The shift ignores N's leading 1.
	LEAL (N*4), CX
	MOVQ $0xf7b3d591e6a2c480, N
	SHRQ CX, N
	ANDL $15, N
	ADDL SAVED, N

distanceDone:
	MOVL N, RECENT(0)
	MOVL LENGTH, T2
	JMP  copyMatch

	// A match at one of the recent distances, which moves to the front.
repeat:
	TAKE_ONE
	BY_STATE(model_notFirst)
	IF_ONE(notFirst)
	BY_POSITION(model_isLongRepeat)
	IF_ONE(longRepeat)
	NEXT_STATE(const_literalThenShortRepeat, const_matchThenRepeat)
	MOVL RECENT(0), N
	MOVL $1, T2
	JMP  copyMatch

longRepeat:
	TAKE_ONE
	JMP repeatLength

notFirst:
	TAKE_ONE
	BY_STATE(model_notSecond)
	IF_ONE(notSecond)
	MOVL RECENT(1), N
	JMP  moveFirst

notSecond:
	TAKE_ONE
	BY_STATE(model_notThird)
	IF_ONE(notThird)
	MOVL RECENT(2), N
	JMP  moveSecond

notThird:
	TAKE_ONE
	MOVL RECENT(3), N
	MOVL RECENT(2), T0
	MOVL T0, RECENT(3)

moveSecond:
	MOVL RECENT(1), T0
	MOVL T0, RECENT(2)

moveFirst:
	MOVL RECENT(0), T0
	MOVL T0, RECENT(1)
	MOVL N, RECENT(0)

repeatLength:
	NEXT_STATE(const_literalThenRepeat, const_matchThenRepeat)
	DECODE_LENGTH(model_repeatLength, longerRepeat, longestRepeat, repeatLengthDone)
	LEAL const_shortestMatch(N), T2
	MOVL RECENT(0), N

	// N is the distance less one, and T2 the length. T0 goes through the source and T1 through the copy, up to T2.
copyMatch:
	CMPQ N, AT
	JAE  failed
	CMPL N, dictionary+60(FP)
	JAE  failed
	MOVQ out_len+24(FP), CX
	SUBQ AT, CX
	SUBQ T2, CX
	JL   failed
	LEAQ (OUT)(AT*1), T1
	ADDQ T2, AT
	ADDQ T1, T2
	INCQ N
	MOVQ T1, T0
	SUBQ N, T0
	CMPQ CX, $16
	JB   copyByte

	// There is room to write up to 15 bytes too many. A match that overlaps itself doubles with each copy.
	CMPQ N, $16
	JAE  copy16

copyOverlap:
	MOVOU (T0), X0
	MOVOU X0, (T1)
	ADDQ  N, T1
	CMPQ  T1, T2
	JAE   symbol
	ADDQ  N, N
	CMPQ  N, $16
	JB    copyOverlap

copy16:
	MOVOU (T0), X0
	MOVOU X0, (T1)
	ADDQ  $16, T0
	ADDQ  $16, T1
	CMPQ  T1, T2
	JB    copy16
	JMP   symbol

copyByte:
	MOVBLZX (T0), CX
	MOVB    CX, (T1)
	INCQ    T0
	INCQ    T1
	CMPQ    T1, T2
	JB      copyByte
	JMP     symbol

failed:
	MOVB $0, ok+72(FP)
	JMP  finish

stopped:
	MOVB $1, ok+72(FP)
	MOVL STATE, model_state(MODEL)

finish:
	MOVQ c+8(FP), T0
	MOVL WIDTH, rangeDecoder_width(T0)
	MOVL CODE, rangeDecoder_code(T0)
	MOVW IN_AT, rangeDecoder_at(T0)
	MOVQ AT, reached+64(FP)
	RET
