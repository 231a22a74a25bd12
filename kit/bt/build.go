package bt

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/skirmish/skirmish/kit/bt/internal/document"
	"github.com/skirmish/skirmish/kit/bt/internal/markup"
)

// Node describes a node of a tree that is built in Go. It never changes, and may stand in several places.
type Node struct{ source document.Node }

// Build compiles a tree. It checks what loading a file checks, and its errors
// name the line of Go that made the node.
func Build[A any](root Node) (*Tree[A], error) {
	doc, err := document.Of(&document.Tree{ID: "Main", Root: &root.source})
	if err != nil {
		return nil, err
	}
	return compileTree[A](&compiler{doc: doc}, "")
}

// Standard returns any built-in node by its ID in the XML format. The common ones have functions of their own.
func Standard(id string, children ...Node) Node {
	n := Node{document.Node{Pos: caller(), ID: id}}
	for _, child := range children {
		n.source.Children = append(n.source.Children, &child.source)
	}
	return n
}

// caller returns the place from which this package was called.
func caller() markup.Pos {
	inside := reflect.TypeFor[Node]().PkgPath() + "."
	var stack [8]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack[:])])
	for {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, inside) {
			return markup.Pos{File: frame.File, Line: frame.Line}
		}
	}
}

// With returns the node with an attribute, written as in XML: a port as a literal or
// "{key}", a condition such as "_while", or a subtree's remapping.
// A time.Duration becomes milliseconds, and any other value what fmt prints.
func (n Node) With(attribute string, value any) Node {
	if _, ok := value.(time.Duration); ok {
		value = valueOf(value)
	}
	others := slices.DeleteFunc(slices.Clone(n.source.Attrs), func(a markup.Attr) bool { return a.Name == attribute })
	n.source.Attrs = slices.Concat(others, markup.Attrs{{Name: attribute, Value: fmt.Sprint(value)}})
	return n
}

// Named returns the node with a name for traces and diagrams.
func (n Node) Named(name string) Node {
	n.source.Name = name
	return n
}

// SubTree runs root with a blackboard of its own. [Node.With] connects its entries to the outer ones.
func SubTree(id string, root Node) Node {
	n := Standard(id)
	n.source.Category, n.source.Body = document.SubTree, &document.Tree{ID: id, Root: &root.source}
	return n
}

// Sequence runs its children in turn until one fails.
func Sequence(children ...Node) Node { return Standard("Sequence", children...) }

// SequenceWithMemory is a [Sequence] that resumes at the child that failed or was halted.
func SequenceWithMemory(children ...Node) Node { return Standard("SequenceWithMemory", children...) }

// ReactiveSequence is a [Sequence] that checks the earlier children again in every tick.
func ReactiveSequence(children ...Node) Node { return Standard("ReactiveSequence", children...) }

// Fallback runs its children in turn until one succeeds.
func Fallback(children ...Node) Node { return Standard("Fallback", children...) }

// ReactiveFallback is a [Fallback] that tries the earlier children again in every tick.
func ReactiveFallback(children ...Node) Node { return Standard("ReactiveFallback", children...) }

// Parallel ticks all its children until so many have succeeded, or so many have failed. -1 means all.
func Parallel(successes, failures int, children ...Node) Node {
	return Standard("Parallel", children...).With("success_count", successes).With("failure_count", failures)
}

// RandomSelector is a [Fallback] in an order drawn by weight. Nil weights are equal.
func RandomSelector(weights []float64, children ...Node) Node {
	return Standard("RandomSelector", children...).With("weights", strings.ReplaceAll(strings.Trim(fmt.Sprint(weights), "[]"), " ", ";"))
}

// Inverter swaps its child's success and failure.
func Inverter(child Node) Node { return Standard("Inverter", child) }

// ForceSuccess turns its child's failure into success.
func ForceSuccess(child Node) Node { return Standard("ForceSuccess", child) }

// ForceFailure turns its child's success into failure.
func ForceFailure(child Node) Node { return Standard("ForceFailure", child) }

// Repeat runs its child until it has succeeded so many times, or fails.
func Repeat(times int, child Node) Node { return Standard("Repeat", child).With("num_cycles", times) }

// Retry runs its child until it succeeds, or has failed so many times.
func Retry(attempts int, child Node) Node {
	return Standard("RetryUntilSuccessful", child).With("num_attempts", attempts)
}

// Delay waits, then runs its child.
func Delay(d time.Duration, child Node) Node { return Standard("Delay", child).With("delay_msec", d) }

// Timeout halts its child and fails once it has run for d.
func Timeout(d time.Duration, child Node) Node { return Standard("Timeout", child).With("msec", d) }

// Cooldown fails for d after its child succeeded.
func Cooldown(d time.Duration, child Node) Node { return Standard("Cooldown", child).With("msec", d) }

// Sleep waits, then succeeds.
func Sleep(d time.Duration) Node { return Standard("Sleep").With("msec", d) }

// Script runs a script, such as "hits += 1", and succeeds.
func Script(code string) Node { return Standard("Script").With("code", code) }

// ScriptCondition succeeds if an expression, such as "hp < 30", is true.
func ScriptCondition(code string) Node { return Standard("ScriptCondition").With("code", code) }
