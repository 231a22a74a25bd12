package bt_test

import (
	"testing"

	"github.com/skirmish/skirmish/kit/bt"
)

// Every case of playAll also runs through a snapshot at each tick.

func TestObjectsOnTheBlackboardAreRestored(t *testing.T) {
	type spot struct{ x, y int }
	type note struct{ text string }
	walk := bt.Action("Walk", func(*context) bt.Status { return bt.Running }, bt.Input[spot]("to", ""))
	tree := must(compile(file(`<Walk to="{goal}"/>`), walk))
	old, fresh, friend, sameFriend := spawn(tree), spawn(tree), &stage{}, &stage{}
	bt.Set(old.Agent, "goal", spot{3, 4})
	bt.Set(old.Agent, "friend", friend)
	bt.Set(old.Agent, "note", note{"hi"})

	_, err := old.Snapshot()
	wantError(t, err, "*bt_test.stage that is not among the known")
	wantError(t, err, "bt_test.note, which no port declares")
	snapshot := must(old.Snapshot(note{}, friend))
	wantError(t, fresh.Restore(snapshot, note{}), "known object 2, and 1 are given")
	wantError(t, spawn(must(compile(file(`<Walk to="{aim}"/>`), walk))).Restore(snapshot), "another tree")
	wantError(t, fresh.Restore(snapshot[:len(snapshot)-1]), "damaged")
	if _, set := bt.Get[spot](fresh.Agent, "goal"); set {
		t.Error("a Restore that failed changed the agent")
	}

	must(0, fresh.Restore(snapshot, note{}, sameFriend))
	goal, _ := bt.Get[spot](fresh.Agent, "goal")
	who, _ := bt.Get[*stage](fresh.Agent, "friend")
	if n, _ := bt.Get[note](fresh.Agent, "note"); goal != (spot{3, 4}) || who != sameFriend || n.text != "hi" {
		t.Errorf("got %v, %p and %v", goal, who, n)
	}
}

func TestAMemoryThatWasNotUsedSinceTheRestoreIsSavedAgain(t *testing.T) {
	tree := must(compile(file(`<A do="RRS"/>`)))
	p := spawn(tree)
	p.expect(t, "A R; A R")
	for range 2 {
		snapshot := must(p.Snapshot())
		p = spawn(tree)
		must(0, p.Restore(snapshot))
	}
	p.expect(t, "A S")
}
