package script

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

// MaxText bounds the bytes of text that a script builds, since s += s doubles on every tick.
const MaxText = 64 << 10

// MaxWhole is the largest whole number up to which a Number holds every one.
const MaxWhole = 1 << 53

type op uint8

const (
	opConstant op = iota
	opVariable
	opCreate
	opAssign
	opChoose
	opAnd
	opOr
	opNot
	opNegate
	opComplement
	opCompare
	opEqual
	opUnequal
	opLess
	opAtMost
	opGreater
	opAtLeast
	opJoin
	opAdd
	opSubtract
	opMultiply
	opDivide
	opBitAnd
	opBitOr
	opBitXor
)

type expr struct {
	op        op
	symbol    string // the operator or variable as written
	constant  Value
	variable  int // an index into Program.Names
	args      []*expr
	relations []op // of an opCompare, between each two args
}

// evaluation keeps its first error, and assigns nothing after it.
type evaluation struct {
	board []Value
	slots []int
	err   error
}

// Run returns the value of the last statement. The variable Names[i] is board[slots[i]].
func (p *Program) Run(board []Value, slots []int) (Value, error) {
	ev := evaluation{board: board, slots: slots}
	var v Value
	for _, statement := range p.statements {
		if v = ev.eval(statement); ev.err != nil {
			return Value{}, ev.err
		}
	}
	return v, nil
}

func (ev *evaluation) check(err error) Value {
	if ev.err == nil {
		ev.err = err
	}
	return Value{}
}

func (ev *evaluation) eval(e *expr) Value {
	switch e.op {
	case opConstant:
		return e.constant
	case opVariable:
		if v := &ev.board[ev.slots[e.variable]]; v.Kind != Unset {
			return *v
		}
		return ev.check(fmt.Errorf("%s is not set", e.symbol))
	case opCreate, opAssign:
		return ev.assign(e)
	case opChoose:
		return ev.choose(e)
	case opAnd:
		return Bool(ev.truth(ev.eval(e.args[0])) && ev.truth(ev.eval(e.args[1])))
	case opOr:
		return Bool(ev.truth(ev.eval(e.args[0])) || ev.truth(ev.eval(e.args[1])))
	case opNot:
		return Bool(!ev.truth(ev.eval(e.args[0])))
	case opNegate:
		return Num(0 - ev.number(e, ev.eval(e.args[0])))
	case opComplement:
		return Num(float64(^ev.whole(e, ev.eval(e.args[0]))))
	case opCompare:
		left := ev.eval(e.args[0])
		for i, relation := range e.relations {
			right := ev.eval(e.args[i+1])
			if !ev.holds(relation, left, right) {
				return Bool(false)
			}
			left = right
		}
		return Bool(true)
	}
	return ev.arithmetic(e, ev.eval(e.args[0]), ev.eval(e.args[1]))
}

func (ev *evaluation) assign(e *expr) Value {
	v, entry := ev.eval(e.args[0]), &ev.board[ev.slots[e.variable]]
	if ev.err != nil {
		return Value{}
	}
	if e.op == opAssign && entry.Kind == Unset {
		return ev.check(fmt.Errorf("%s is not set; := creates an entry", e.symbol))
	}
	ev.check(v.Store(entry))
	return *entry
}

func (ev *evaluation) choose(e *expr) Value {
	v := ev.eval(e.args[0])
	if word := v.Kind == Text && !v.Numeric; word && v.Str != "" || !word && ev.truth(v) {
		return ev.eval(e.args[1])
	}
	return ev.eval(e.args[2])
}

func (ev *evaluation) truth(v Value) bool {
	b, err := v.Truth()
	ev.check(err)
	return b
}

func (ev *evaluation) number(e *expr, v Value) float64 {
	if !v.Numeric {
		ev.check(fmt.Errorf("%s needs a number, not %s", e.symbol, v.Describe()))
	}
	return v.Num
}

func (ev *evaluation) whole(e *expr, v Value) int64 {
	f := ev.number(e, v)
	if f != math.Trunc(f) || math.Abs(f) > MaxWhole {
		ev.check(fmt.Errorf("%s needs a whole number, not %s", e.symbol, v.Describe()))
	}
	return int64(f)
}

func (ev *evaluation) holds(relation op, a, b Value) bool {
	if relation == opEqual || relation == opUnequal {
		same, err := equal(a, b)
		ev.check(err)
		return same == (relation == opEqual)
	}
	switch {
	case a.Kind == Text && b.Kind == Text:
		return ordered(relation, a.Str, b.Str)
	case a.Numeric && b.Numeric:
		return ordered(relation, a.Num, b.Num)
	}
	ev.check(fmt.Errorf("cannot order %s and %s", a.Describe(), b.Describe()))
	return false
}

func ordered[T cmp.Ordered](relation op, a, b T) bool {
	switch relation {
	case opLess:
		return a < b
	case opAtMost:
		return a <= b
	case opGreater:
		return a > b
	}
	return a >= b
}

func (ev *evaluation) arithmetic(e *expr, a, b Value) Value {
	if e.op == opJoin || e.op == opAdd && a.Kind == Text && b.Kind == Text {
		joined := a.String() + b.String()
		if len(joined) > MaxText {
			return ev.check(fmt.Errorf("%s makes %d bytes of text; the limit is %d", e.symbol, len(joined), MaxText))
		}
		return Str(joined)
	}
	x, y := ev.number(e, a), ev.number(e, b)
	switch e.op {
	case opAdd:
		return Num(x + y)
	case opSubtract:
		return Num(x - y)
	case opMultiply:
		return Num(x * y)
	case opDivide:
		if y == 0 {
			return ev.check(errors.New("division by zero"))
		}
		return Num(x / y)
	case opBitAnd:
		return Num(float64(ev.whole(e, a) & ev.whole(e, b)))
	case opBitOr:
		return Num(float64(ev.whole(e, a) | ev.whole(e, b)))
	}
	return Num(float64(ev.whole(e, a) ^ ev.whole(e, b)))
}
