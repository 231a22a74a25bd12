// Package storetest holds the checks that every dirty.Store must pass.
package storetest

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/kit/dirty"
)

// Hero has a field of every kind.
type Hero struct {
	Name     string
	Gold     int64
	Order    uint8 // a reserved word in SQL
	Seed     uint64
	Speed    float32
	Online   bool
	Avatar   []byte
	LastSeen time.Time
	Bag      map[string]int
}

// Sample returns a hero with awkward values.
func Sample() Hero {
	return Hero{
		`Robert'); DROP TABLE "heroes"; -- 英雄 $1`, math.MinInt64, 255, math.MaxUint64, 0.1, true, []byte{0, 0xff, '\n'},
		time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC), map[string]int{"potion": 3},
	}
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// NewSaver returns a saver that flushes only when told to.
func NewSaver(t *testing.T, store dirty.Store) *dirty.Saver[string, Hero] {
	t.Helper()
	saver, err := dirty.NewSaver[string, Hero](store, dirty.Options{Interval: time.Hour, Timeout: time.Minute})
	Must(t, err)
	t.Cleanup(func() { _ = saver.Close(t.Context()) })
	return saver
}

// Expect checks what a fresh saver loads from the store.
func Expect(t *testing.T, store dirty.Store, key string, want Hero) {
	t.Helper()
	got, found, err := NewSaver(t, store).Load(t.Context(), key)
	got.LastSeen = got.LastSeen.UTC()
	if err != nil || !found || !reflect.DeepEqual(got, want) {
		t.Fatalf("loaded %s as %+v, %v, %v; want %+v", key, got, found, err, want)
	}
}

// Exercise checks a store. lose deletes a record behind the saver's back, and
// the store must refuse to write the key "cursed".
func Exercise(t *testing.T, store dirty.Store, lose func(key string)) {
	saver, hero := NewSaver(t, store), Sample()
	if _, found, err := saver.Load(t.Context(), "ann"); found || err != nil {
		t.Fatalf("before the first save: %v, %v", found, err)
	}
	Must(t, saver.Put("ann", hero))
	Must(t, saver.Put("blank", Hero{}))
	Must(t, saver.Flush(t.Context()))
	Expect(t, store, "ann", hero)
	Expect(t, store, "blank", Hero{})

	// Each saver writes only what it changed, so neither undoes the other.
	shop := NewSaver(t, store)
	bought, _, err := shop.Load(t.Context(), "ann")
	Must(t, err)
	bought.Gold = 7
	Must(t, shop.Put("ann", bought))
	Must(t, shop.Close(t.Context()))
	hero.Online = false
	Must(t, saver.Put("ann", hero))
	Must(t, saver.Flush(t.Context()))
	bought = hero
	bought.Gold = 7
	Expect(t, store, "ann", bought)

	// A lost record is written whole again, and a refused one holds up no other.
	lose("ann")
	hero.Bag["potion"]++
	Must(t, saver.Put("cursed", hero))
	Must(t, saver.Put("ann", hero))
	if err := saver.Flush(t.Context()); err == nil || !strings.Contains(err.Error(), "record cursed") || saver.Pending() != 1 {
		t.Fatalf("got %v, with %d pending", err, saver.Pending())
	}
	Expect(t, store, "ann", hero)
}
