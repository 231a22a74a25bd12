// Package bt runs behaviour trees that are built in Go, or loaded from
// BehaviorTree.CPP's version 4 XML so that designers can edit them in Groot2.
//
// Define the game's own nodes with [Action], [Condition], [Decorator] and [Control].
// Arrange them with [Build], or [Read] a file and compile it with a [Registry].
// The resulting [Tree] never changes, so any number of agents on any goroutines
// share it, and each holds only a small [Agent]. The package reads no clock and
// no global generator: time and randomness are passed in.
//
// Throughout, A is the game's own type for an agent, usually a pointer.
package bt

import "strconv"

// Status is what ticking a node gives.
type Status uint8

const (
	// Success means that the node is done, and did what it is for.
	Success Status = iota + 1
	// Failure means that the node is done, and did not.
	Failure
	// Running asks for another tick. A running node that will get none is halted.
	Running
	// Skipped means that the node did not take part. Controls pass over it.
	Skipped
)

var statusNames = [...]string{Success: "SUCCESS", Failure: "FAILURE", Running: "RUNNING", Skipped: "SKIPPED"}

// String returns the status as the XML format spells it.
func (s Status) String() string {
	if !s.valid() {
		return "Status(" + strconv.Itoa(int(s)) + ")"
	}
	return statusNames[s]
}

func (s Status) valid() bool { return Success <= s && s <= Skipped }

func (s Status) done() bool { return s == Success || s == Failure }

func statusOf(ok bool) Status {
	if ok {
		return Success
	}
	return Failure
}
