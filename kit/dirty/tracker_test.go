package dirty_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/kit/dirty"
	"github.com/skirmish/skirmish/kit/dirty/internal/storetest"
)

var must = storetest.Must

func TestFlagsAgreeWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var mask dirty.Mask
	var set, merged dirty.Set
	for limit, flags := range map[int]interface {
		Mark(int)
		Unmark(int)
		Has(int) bool
		Len() int
	}{64: &mask, 300: &set} {
		want := map[int]bool{}
		for range 1000 {
			field := rng.IntN(limit)
			if flags.Has(field) != want[field] || flags.Len() != len(want) {
				t.Fatalf("wrong about field %d of %v", field, want)
			}
			if rng.IntN(2) == 0 {
				flags.Mark(field)
				want[field] = true
			} else {
				flags.Unmark(field)
				delete(want, field)
			}
		}
		got := slices.Collect(mask.All())
		if limit > 64 {
			merged.Merge(&set)
			set.Clear()
			got = slices.Collect(merged.All())
		}
		if !slices.Equal(got, slices.Sorted(maps.Keys(want))) || set.Len() != 0 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestFieldOutOfRangePanics(t *testing.T) {
	for field, mark := range map[int]func(int){64: new(dirty.Mask).Mark, -1: new(dirty.Mask).Mark, -64: new(dirty.Set).Mark} {
		t.Run(fmt.Sprint(field), func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, fmt.Sprint("field ", field)) {
					t.Errorf("got %s", got)
				}
			}()
			mark(field)
		})
	}
}

type stats struct{ HPRegen, QuestIDs int }

type pet struct {
	stats
	Nick   string `dirty:"name"`
	Speed  float64
	Tricks []float64
	Target *pet `dirty:"-"`
	mood   int
}

func TestTrackerYieldsOnlyChanges(t *testing.T) {
	tracker, err := dirty.NewTracker[int, pet]()
	must(t, err)
	expect := func(want string) {
		t.Helper()
		var got []string
		for key, fields := range tracker.Changes() {
			got = append(got, fmt.Sprint(key, slices.Collect(fields.All())))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	if got := fmt.Sprint(tracker.Fields()); got != "[hp_regen quest_ids name speed tricks]" {
		t.Errorf("fields are %s", got)
	}
	p := pet{Speed: math.NaN(), Tricks: []float64{1}}
	must(t, tracker.Put(1, p))
	must(t, tracker.Reset(2, p))
	expect("1 [0 1 2 3 4]")
	p.mood, p.Target = 1, &p
	must(t, tracker.Put(1, p))
	expect("")
	p.Tricks[0] = 2 // in place
	for _, key := range []int{2, 3, 1} {
		must(t, tracker.Put(key, p))
	}
	p.HPRegen++
	must(t, tracker.Put(2, p))
	tracker.Delete(3)
	expect("2 [0 4] 1 [4]")
	if err := tracker.Put(2, pet{Tricks: []float64{math.NaN()}}); err == nil || !strings.Contains(err.Error(), "tricks") {
		t.Errorf("got %v", err)
	}
	expect("")
	must(t, tracker.Put(1, p))
	for key := range tracker.Changes() {
		p.Nick += "!"
		must(t, tracker.Put(key, p))
	}
	expect("1 [2]")
}

func refusal[T any]() error {
	_, err := dirty.NewTracker[int, T]()
	return err
}

func TestUntrackableTypes(t *testing.T) {
	for want, err := range map[string]error{
		"not a struct":      refusal[*pet](),
		"no exported field": refusal[struct{ _ int }](),
		"field OnHit":       refusal[struct{ OnHit func() }](),
		`named "max_hp"`:    refusal[struct{ MaxHP, MaxHp int }](),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTrackingDoesNotAllocate(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage counters keep the iterators from being inlined")
	}
	type record struct {
		Gold   int
		Name   string
		Avatar []byte
		Joined time.Time
	}
	tracker, err := dirty.NewTracker[string, record]()
	must(t, err)
	r, seen := record{Name: "Ann", Avatar: []byte("png")}, 0
	var mask dirty.Mask
	if n := testing.AllocsPerRun(100, func() {
		dirty.Assign(&mask, 0, &r.Gold, r.Gold+1)
		_ = tracker.Put("ann", r)
		for _, fields := range tracker.Changes() {
			for range fields.All() {
				seen++
			}
		}
	}); n != 0 || seen < 100 {
		t.Errorf("%v allocations for %d changes", n, seen)
	}
}
