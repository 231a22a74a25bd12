package fsm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/kit/fsm"
)

func TestARestoredMachineGoesOnWithoutRunningAnAction(t *testing.T) {
	type kettle = fsm.Machine[string, string, *[]string]
	define := func(hot string) *fsm.Definition[string, string, *[]string] {
		b := fsm.New[string, string, *[]string]("cold")
		b.State("cold").On("switch", hot)
		updates := fsm.NewData[struct{ count int }](b.State(hot))
		b.State(hot).OnEnter(func(m *kettle) { *m.Self = append(*m.Self, "on") }).OnUpdate(func(m *kettle) {
			updates.Of(m).count++
			*m.Self = append(*m.Self, fmt.Sprint(updates.Of(m).count))
		}).After(3*time.Second, "cold")
		d, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	var log []string
	old, _ := define("boiling").Start(new([]string))
	fresh, _ := define("boiling").Start(&log)
	_, _ = old.Fire("switch")
	_ = old.Update(2 * time.Second)
	snapshot, err := old.Snapshot()
	if err = errors.Join(err, fresh.Restore(snapshot), fresh.Update(time.Second)); err != nil || fresh.State() != "cold" || fmt.Sprint(log) != "[2]" {
		t.Errorf("it is %s after %v, %v", fresh.State(), log, err)
	}

	other, _ := define("warm").Start(&log)
	if err := other.Restore(snapshot); err == nil || !strings.Contains(err.Error(), "another definition") || other.State() != "cold" {
		t.Errorf("another definition took the snapshot: %v", err)
	}
	for size := range snapshot {
		if fresh.Restore(snapshot[:size]) == nil {
			t.Errorf("%d of %d bytes were enough", size, len(snapshot))
		}
	}
}
