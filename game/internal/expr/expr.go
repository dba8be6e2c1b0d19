// Package expr compiles and evaluates the integer expressions and assignments of gameplay data.
// docs/mechanics.md describes the language.
//
// Every name is resolved when the text is compiled. Evaluation has no loops and cannot fail:
// results stop at the ends of 32 bits, and a division by zero gives 0. It allocates nothing.
package expr

import "math"

// Limits of the text of one expression, or of one string of assignments.
const (
	MaxBytes = 1000
	// MaxTerms counts numbers, names, operators and functions.
	MaxTerms = 64
	maxDepth = 16
)

type operator uint8

const (
	opNumber operator = iota
	opRead
	opNot
	opAnd
	opOr
	opChoose
	opClamp
	opNegate
	opAbs
	opSign
	opRandom
	opAdd
	opSubtract
	opMultiply
	opDivide
	opRemainder
	opMin
	opMax
	opEqual
	opUnequal
	opLess
	opAtMost
	opGreater
	opAtLeast
)

// term is a node of an expression's tree. Its operands are indexes of earlier terms.
type term struct {
	ref      Ref
	number   int32
	op       operator
	operands [3]uint8
}

// Expr is a compiled expression. As a condition, it holds unless its value is 0.
type Expr struct {
	// terms ends with the root.
	terms []term
}

// Constant returns the expression that is just a number.
func Constant(n int32) *Expr { return &Expr{terms: []term{{number: n}}} }

// Terms is the most terms that an evaluation visits.
func (e *Expr) Terms() int { return len(e.terms) }

// Refs returns all that the expression reads.
func (e *Expr) Refs() []Ref {
	var refs []Ref
	for _, t := range e.terms {
		if t.op == opRead {
			refs = append(refs, t.ref)
		}
	}
	return refs
}

// Eval returns the expression's value, given those of its names.
func (e *Expr) Eval(read func(Ref) int32) int32 { return e.eval(uint8(len(e.terms)-1), read) }

func (e *Expr) eval(index uint8, read func(Ref) int32) int32 {
	t := &e.terms[index]
	switch t.op {
	case opNumber:
		return t.number
	case opRead:
		return read(t.ref)
	}
	a := e.eval(t.operands[0], read)
	switch t.op {
	case opNot:
		return Bool(a == 0)
	case opAnd:
		return Bool(a != 0 && e.eval(t.operands[1], read) != 0)
	case opOr:
		return Bool(a != 0 || e.eval(t.operands[1], read) != 0)
	case opChoose:
		return e.eval(t.operands[1+Bool(a == 0)], read)
	case opClamp:
		return min(max(a, e.eval(t.operands[1], read)), e.eval(t.operands[2], read))
	case opNegate:
		return Saturate(-int64(a))
	case opAbs:
		return Saturate(max(int64(a), -int64(a)))
	case opSign:
		return min(max(a, -1), 1)
	case opRandom:
		return read(t.ref) % max(a, 1)
	}
	return Saturate(binary(t.op, int64(a), int64(e.eval(t.operands[1], read))))
}

func binary(op operator, a, b int64) int64 {
	switch op {
	case opAdd:
		return a + b
	case opSubtract:
		return a - b
	case opMultiply:
		return a * b
	case opDivide, opRemainder:
		if b == 0 {
			return 0
		}
		if op == opDivide {
			return a / b
		}
		return a % b
	case opMin:
		return min(a, b)
	case opMax:
		return max(a, b)
	case opEqual:
		return int64(Bool(a == b))
	case opUnequal:
		return int64(Bool(a != b))
	case opLess:
		return int64(Bool(a < b))
	case opAtMost:
		return int64(Bool(a <= b))
	case opGreater:
		return int64(Bool(a > b))
	}
	return int64(Bool(a >= b))
}

// Saturate returns the nearest value that an expression can have.
func Saturate(n int64) int32 { return int32(min(max(n, -math.MaxInt32), math.MaxInt32)) }

// Bool returns 1 for true and 0 for false.
func Bool(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// Assignment sets Target to Value, or with Add, adds Value to it.
type Assignment struct {
	Target Ref
	Add    bool
	Value  *Expr
}

// Script is assignments that are made in order.
type Script struct{ Assignments []Assignment }
