package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxSource bounds a script's bytes. Scripts are a line or two in an attribute.
	MaxSource = 8 << 10
	// MaxDepth bounds nested brackets and operators, and so the parser's stack.
	MaxDepth = 64
)

// Program is a compiled script. It is safe for concurrent use.
type Program struct {
	// Names lists the variables, each once. Run is told where each is kept.
	Names      []string
	statements []*expr
}

// Binding strengths, loosest first.
const (
	assignment = iota + 1
	conditional
	or
	and
	comparison
	bitOr
	bitAnd
	sum
	product
	prefix
)

var infixes = map[string]struct {
	strength int
	op       op
}{
	":=": {assignment, opCreate}, "=": {assignment, opAssign},
	"+=": {assignment, opAdd}, "-=": {assignment, opSubtract}, "*=": {assignment, opMultiply}, "/=": {assignment, opDivide},
	"?": {conditional, opChoose}, "||": {or, opOr}, "&&": {and, opAnd},
	"==": {comparison, opEqual}, "!=": {comparison, opUnequal},
	"<": {comparison, opLess}, "<=": {comparison, opAtMost}, ">": {comparison, opGreater}, ">=": {comparison, opAtLeast},
	"|": {bitOr, opBitOr}, "^": {bitOr, opBitXor}, "&": {bitAnd, opBitAnd},
	"+": {sum, opAdd}, "-": {sum, opSubtract}, "..": {sum, opJoin},
	"*": {product, opMultiply}, "/": {product, opDivide},
}

var prefixes = map[string]op{"-": opNegate, "!": opNot, "~": opComplement}

// parser keeps its first error and from then on sees only the end of the source.
type parser struct {
	source  string
	tokens  []token
	enums   Enums
	program Program
	depth   int
	err     error
}

// Compile parses statements separated by semicolons.
func Compile(source string, enums Enums) (*Program, error) {
	if len(source) > MaxSource {
		return nil, fmt.Errorf("the script has %d bytes; the limit is %d", len(source), MaxSource)
	}
	tokens, err := lex(source)
	if err != nil {
		return nil, err
	}
	p := &parser{source: source, tokens: tokens, enums: enums}
	for {
		p.program.statements = append(p.program.statements, p.expression(assignment))
		separated := false
		for p.accept(";") {
			separated = true
		}
		if p.tokens[0].kind == end {
			break
		}
		if !separated {
			p.expected("an operator or a semicolon")
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	program := p.program
	return &program, nil
}

func (p *parser) fail(at int, format string, args ...any) *expr {
	if p.err == nil {
		p.err = errorAt(p.source, at, format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
	return &expr{}
}

func (p *parser) expected(what string) *expr {
	found := "the end"
	if p.tokens[0].kind != end {
		found = strconv.Quote(p.tokens[0].text)
	}
	return p.fail(p.tokens[0].at, "expected %s, found %s", what, found)
}

func (p *parser) accept(text string) bool {
	if p.tokens[0].text != text {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

// expression parses operators that bind at least as strongly as weakest.
func (p *parser) expression(weakest int) *expr {
	if p.depth++; p.depth > MaxDepth {
		return p.fail(p.tokens[0].at, "nested more than %d deep", MaxDepth)
	}
	defer func() { p.depth-- }()
	left := p.operand()
	for {
		t := p.tokens[0]
		infix := infixes[t.text]
		if infix.strength < weakest {
			return left
		}
		switch infix.strength {
		case assignment:
			left = p.assign(left, infix.op)
		case conditional:
			left = p.choose(left)
		case comparison:
			left = p.chain(left)
		default:
			p.accept(t.text)
			left = &expr{op: infix.op, symbol: t.text, args: []*expr{left, p.expression(infix.strength + 1)}}
		}
	}
}

func (p *parser) assign(target *expr, how op) *expr {
	t := p.tokens[0]
	if target.op != opVariable {
		return p.fail(t.at, "the left of %s must be a variable", t.text)
	}
	p.accept(t.text)
	value := p.expression(assignment)
	if how != opCreate && how != opAssign {
		value, how = &expr{op: how, symbol: t.text, args: []*expr{target, value}}, opAssign
	}
	return &expr{op: how, symbol: target.symbol, variable: target.variable, args: []*expr{value}}
}

func (p *parser) choose(condition *expr) *expr {
	p.accept("?")
	then := p.expression(assignment)
	if !p.accept(":") {
		return p.expected(`":"`)
	}
	return &expr{op: opChoose, args: []*expr{condition, then, p.expression(conditional)}}
}

// chain parses a < b <= c, which holds if each neighbouring pair does.
func (p *parser) chain(first *expr) *expr {
	e := &expr{op: opCompare, args: []*expr{first}}
	for infixes[p.tokens[0].text].strength == comparison {
		e.relations = append(e.relations, infixes[p.tokens[0].text].op)
		p.tokens = p.tokens[1:]
		e.args = append(e.args, p.expression(comparison+1))
	}
	return e
}

func (p *parser) operand() *expr {
	t := p.tokens[0]
	if how, ok := prefixes[t.text]; ok {
		p.accept(t.text)
		return &expr{op: how, symbol: t.text, args: []*expr{p.expression(prefix)}}
	}
	if p.accept("(") {
		inner := p.expression(assignment)
		if !p.accept(")") {
			return p.expected(`")"`)
		}
		return inner
	}
	if t.kind == end || t.kind == operator {
		return p.expected("a value")
	}
	p.accept(t.text)
	if t.kind == text {
		return &expr{constant: p.enums.Literal(t.text[1 : len(t.text)-1])}
	}
	if t.kind == number {
		f, ok := parseNumber(strings.ToLower(t.text))
		if !ok {
			return p.fail(t.at, "the number %.40s is too large", t.text)
		}
		return &expr{constant: Num(f)}
	}
	if _, ok := p.enums[t.text]; ok || t.text == "true" || t.text == "false" {
		return &expr{constant: Num(p.enums.Literal(t.text).Num)}
	}
	if !slices.Contains(p.program.Names, t.text) {
		p.program.Names = append(p.program.Names, t.text)
	}
	return &expr{op: opVariable, symbol: t.text, variable: slices.Index(p.program.Names, t.text)}
}
