package expr

import (
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/backstep/backstep/game/internal/datafile"
)

// Compile reads an expression in lower case. Its canonical text compiles to the same.
func Compile(text string, scope *Scope) (e *Expr, canonical string, mistake *datafile.Mistake) {
	p := newParser(text, scope)
	e = p.whole()
	if p.token != "" {
		p.unexpected("an operator")
	}
	if p.mistake != nil {
		return nil, "", p.mistake
	}
	return e, p.canonical.String(), nil
}

// CompileAssignments is Compile for assignments, with a semicolon between each two.
func CompileAssignments(text string, scope *Scope) (list []Assignment, canonical string, mistake *datafile.Mistake) {
	p := newParser(text, scope)
	list = append(list, p.assignment())
	for p.token != "" {
		if p.expect(";"); p.token != "" {
			list = append(list, p.assignment())
		}
	}
	if p.mistake != nil {
		return nil, "", p.mistake
	}
	return list, p.canonical.String(), nil
}

type parser struct {
	scanner
	scope *Scope
	// terms are those of the expression being read, and total counts those of the whole text.
	terms        []term
	total, depth int
}

func newParser(text string, scope *Scope) *parser {
	p := &parser{scanner: scanner{text: text}, scope: scope}
	if len(text) > MaxBytes {
		p.failAt(MaxBytes, "it is longer than %d characters; keep a part of it in a variable", MaxBytes)
	}
	p.advance()
	return p
}

func (p *parser) add(t term) uint8 {
	if p.total++; p.total > MaxTerms {
		p.failAt(p.start, "it has more than %d numbers, names and operators; keep a part of it in a variable", MaxTerms)
		return 0
	}
	p.terms = append(p.terms, t)
	return uint8(len(p.terms) - 1)
}

func (p *parser) whole() *Expr {
	p.terms = nil
	p.expression(0)
	return &Expr{terms: p.terms}
}

func (p *parser) assignment() Assignment {
	start := p.start
	if p.token == "" || !isLetter(p.token[0]) {
		p.unexpected("the name of what to change")
	}
	a := Assignment{Target: p.name()}
	if !a.Target.assignable() {
		p.failAt(start, "this can only be read; assign to a variable, health, meter, stun or pushback")
	}
	sign := p.token
	if sign != "=" && sign != "+=" && sign != "-=" {
		p.unexpected("=, += or -=")
	}
	p.advance()
	a.Add, a.Value = sign != "=", p.whole()
	if sign == "-=" {
		p.add(term{op: opNegate, operands: [3]uint8{uint8(len(p.terms) - 1)}})
		a.Value.terms = p.terms
	}
	return a
}

// How tightly the operators bind.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsComparison
	bindsSum
	bindsProduct
)

func infix(token string) (op operator, binds int) {
	for _, known := range [...]struct {
		token string
		op    operator
		binds int
	}{
		{"||", opOr, bindsOr}, {"&&", opAnd, bindsAnd},
		{"==", opEqual, bindsComparison}, {"!=", opUnequal, bindsComparison}, {"<", opLess, bindsComparison},
		{"<=", opAtMost, bindsComparison}, {">", opGreater, bindsComparison}, {">=", opAtLeast, bindsComparison},
		{"+", opAdd, bindsSum}, {"-", opSubtract, bindsSum},
		{"*", opMultiply, bindsProduct}, {"/", opDivide, bindsProduct}, {"%", opRemainder, bindsProduct},
	} {
		if known.token == token {
			return known.op, known.binds
		}
	}
	return 0, 0
}

// expression reads operands joined by operators that bind more tightly than outer.
func (p *parser) expression(outer int) uint8 {
	left, compared := p.operand(), false
	for {
		p.respell()
		op, binds := infix(p.token)
		if binds <= outer {
			return left
		}
		if binds == bindsComparison && compared {
			p.failAt(p.start, "comparisons cannot be chained; write a < b and b < c")
		}
		compared = binds == bindsComparison
		p.advance()
		right := p.expression(binds)
		left = p.add(term{op: op, operands: [3]uint8{left, right}})
	}
}

func (p *parser) operand() uint8 {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		p.failAt(p.start, "it is nested more than %d deep; keep a part of it in a variable", maxDepth)
	}
	p.respell()
	known := functions()
	call := slices.IndexFunc(known, func(f function) bool { return f.name == p.token })
	switch {
	case p.accept("!"):
		return p.add(term{op: opNot, operands: [3]uint8{p.expression(bindsAnd)}})
	case p.accept("-"):
		return p.add(term{op: opNegate, operands: [3]uint8{p.operand()}})
	case p.accept("("):
		inner := p.expression(0)
		p.expect(")")
		return inner
	case p.token == "true" || p.token == "false":
		return p.add(term{number: Bool(p.advance() == "true")})
	case call >= 0:
		return p.call(known[call])
	case p.token != "" && isDigit(p.token[0]):
		return p.number()
	case p.token != "" && isLetter(p.token[0]):
		return p.add(term{op: opRead, ref: p.name()})
	}
	p.unexpected("a number or a name")
	return 0
}

func (p *parser) number() uint8 {
	n, err := strconv.ParseInt(p.token, 10, 32)
	if err != nil {
		p.failAt(p.start, "%s is not a whole number up to 2147483647", datafile.Quote(p.token))
	}
	p.advance()
	return p.add(term{number: int32(n)})
}

func (p *parser) call(f function) uint8 {
	start := p.start
	p.advance()
	p.expect("(")
	t, count := term{op: f.op}, 0
	for more := true; more; more = p.accept(",") {
		t.operands[min(count, len(t.operands)-1)] = p.expression(0)
		count++
	}
	p.expect(")")
	if count != f.operands {
		p.failAt(start, "%s takes %d values in its brackets, not %d", f.name, f.operands, count)
	}
	if f.op == opRandom {
		t.ref = Ref{Value: Noise, Arg: uint64(crc32.ChecksumIEEE([]byte(p.canonical.String())))}
	}
	return p.add(t)
}

// name reads [subject.]value[(word)].
func (p *parser) name() Ref {
	var ref Ref
	var err error
	start := p.start
	name := p.advance()
	if p.accept(".") {
		if ref, err = p.scope.subject(name); err != nil {
			p.failAt(start, "%v", err)
		}
		if p.token == "" || !isLetter(p.token[0]) {
			p.unexpected("a name")
		}
		start = p.start
		name = p.advance()
	}
	ref, example, err := p.scope.value(ref, name)
	switch {
	case err != nil:
		p.failAt(start, "%v", err)
	case example != "" && p.token != "(":
		p.failAt(start, "%s needs a word in brackets, as in %[1]s(%s)", name, example)
	case example != "":
		// The name of a move may have a hyphen.
		p.advanceOver(func(c byte) bool { return inWord(c) || c == '-' })
		start = p.start
		if ref, err = p.scope.argument(ref, p.advance()); err != nil {
			p.failAt(start, "%v", err)
		}
		p.expect(")")
	}
	return ref
}
