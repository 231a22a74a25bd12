package loop_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/skirmish/skirmish/kit/loop"
)

func ExampleAgenda() {
	var agenda loop.Agenda[string]
	agenda.Add(2*time.Second, "wave")
	agenda.Add(time.Second, "horn")
	for now := time.Second; now <= 4*time.Second; now += time.Second {
		for what := range agenda.Due(now) {
			if fmt.Println(now, what); what == "wave" {
				agenda.Add(now+2*time.Second, what)
			}
		}
	}
	// Output:
	// 1s horn
	// 2s wave
	// 4s wave
}

func TestAnAgendaGoesByTimeThenByAddingAndDefersWhatIsAddedMeanwhile(t *testing.T) {
	var agenda loop.Agenda[int]
	for value, at := range []time.Duration{2, 1, 2, 9, 1, 2} {
		agenda.Add(at, value)
	}
	var got []int
	for value := range agenda.Due(2) {
		got = append(got, value)
		agenda.Add(0, 10+value)
		agenda.Cancel(func(value int) bool { return value == 2 })
	}
	got = slices.AppendSeq(append(got, -1), agenda.Due(2))
	if want := []int{1, 4, 0, 5, -1, 11, 14, 10, 15}; !slices.Equal(got, want) || agenda.Len() != 1 {
		t.Errorf("got %v with %d left, want %v with one", got, agenda.Len(), want)
	}
}
