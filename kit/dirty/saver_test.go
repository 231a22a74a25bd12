package dirty_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skirmish/skirmish/kit/dirty"
	"github.com/skirmish/skirmish/kit/dirty/internal/storetest"
)

type purse struct{ Gold, Gems int }

var errDown = errors.New("the store is down")

// faultyStore is a store in memory. fault runs after each write, and may disown it.
type faultyStore struct {
	sync.Mutex
	rows   map[any]map[string]string
	writes []string
	fault  func(context.Context) error
}

func (s *faultyStore) Save(ctx context.Context, records []dirty.Record) error {
	s.Lock()
	for _, r := range records {
		if s.rows[r.Key] == nil {
			s.rows[r.Key] = map[string]string{}
		}
		for _, f := range r.Fields {
			if f.Changed {
				s.rows[r.Key][f.Name] = fmt.Sprint(f.Value)
				s.writes = append(s.writes, fmt.Sprintf("%v.%s=%v", r.Key, f.Name, f.Value))
			}
		}
	}
	fault := s.fault
	s.Unlock()
	if fault == nil {
		return nil
	}
	return fault(ctx)
}

func (s *faultyStore) Load(_ context.Context, key any, _ []string) (map[string]string, bool, error) {
	return s.rows[key], s.rows[key] != nil, nil
}

func (s *faultyStore) expect(t *testing.T, want ...string) {
	t.Helper()
	s.Lock()
	defer s.Unlock()
	if !slices.Equal(s.writes, want) {
		t.Errorf("wrote %v, want %v", s.writes, want)
	}
	s.writes = nil
}

// withSaver runs a test in virtual time, on a store that holds record 1.
func withSaver(t *testing.T, options dirty.Options, test func(*testing.T, *dirty.Saver[int, purse], *faultyStore)) {
	synctest.Test(t, func(t *testing.T) {
		store := &faultyStore{rows: map[any]map[string]string{int64(1): {"gold": "10", "gems": "2"}}}
		saver, err := dirty.NewSaver[int, purse](store, options)
		must(t, err)
		if got, found, err := saver.Load(t.Context(), 1); got != (purse{10, 2}) || !found || err != nil {
			t.Errorf("loaded %v, %v, %v", got, found, err)
		}
		defer func() { must(t, saver.Close(t.Context())) }()
		test(t, saver, store)
	})
}

func TestFlushesPeriodicallyAndOnClose(t *testing.T) {
	withSaver(t, dirty.Options{}, func(t *testing.T, saver *dirty.Saver[int, purse], store *faultyStore) {
		must(t, errors.Join(saver.Put(1, purse{11, 2}), saver.Put(1, purse{12, 2})))
		time.Sleep(4 * time.Second)
		store.expect(t)
		time.Sleep(time.Minute)
		store.expect(t, "1.gold=12")
		must(t, errors.Join(saver.Put(1, purse{12, 3}), saver.Close(t.Context())))
		store.expect(t, "1.gems=3")
		if err := saver.Put(1, purse{}); !errors.Is(err, dirty.ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestChangeDuringAFlushIsKept(t *testing.T) {
	for outcome, want := range map[error][]string{nil: {"1.gems=3"}, errDown: {"1.gold=11", "1.gems=3"}} {
		withSaver(t, dirty.Options{}, func(t *testing.T, saver *dirty.Saver[int, purse], store *faultyStore) {
			must(t, saver.Put(1, purse{11, 2}))
			store.fault = func(context.Context) error {
				store.fault = nil
				must(t, saver.Put(1, purse{11, 3}))
				return outcome
			}
			if err := saver.Flush(t.Context()); !errors.Is(err, outcome) {
				t.Errorf("got %v", err)
			}
			store.expect(t, "1.gold=11")
			must(t, saver.Flush(t.Context()))
			store.expect(t, want...)
		})
	}
}

func TestHungStoreTimesOutAndBlocksNoPut(t *testing.T) {
	var failure atomic.Value
	withSaver(t, dirty.Options{OnError: func(err error) { failure.Store(err) }}, func(t *testing.T, saver *dirty.Saver[int, purse], store *faultyStore) {
		store.fault = func(ctx context.Context) error {
			store.fault = nil
			<-ctx.Done()
			return ctx.Err()
		}
		must(t, saver.Put(1, purse{11, 2}))
		time.Sleep(6 * time.Second)
		before := time.Now()
		must(t, saver.Put(1, purse{10, 2})) // back to what was loaded, but 11 may have been written
		if time.Since(before) > 0 {
			t.Error("Put waited")
		}
		time.Sleep(time.Minute)
		if err, _ := failure.Load().(error); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		store.expect(t, "1.gold=11", "1.gold=10")
	})
}

func TestReleasedRecordStaysUntilSaved(t *testing.T) {
	withSaver(t, dirty.Options{MaxRecords: 1}, func(t *testing.T, saver *dirty.Saver[int, purse], store *faultyStore) {
		must(t, saver.Put(1, purse{99, 2}))
		saver.Release(1)
		if got, _, err := saver.Load(t.Context(), 1); got.Gold != 99 || err != nil {
			t.Errorf("coming straight back loaded %v, %v", got, err)
		}
		store.fault = func(context.Context) error {
			store.fault = nil
			saver.Release(1)
			return errDown
		}
		if err := errors.Join(saver.Flush(t.Context()), saver.Put(2, purse{})); !errors.Is(err, errDown) || !errors.Is(err, dirty.ErrFull) {
			t.Errorf("got %v", err)
		}
		must(t, errors.Join(saver.Flush(t.Context()), saver.Put(2, purse{})))
		store.expect(t, "1.gold=99", "1.gold=99")
	})
}

func TestStoreConvergesUnderFaults(t *testing.T) {
	withSaver(t, dirty.Options{OnError: func(error) {}}, func(t *testing.T, saver *dirty.Saver[int, purse], store *faultyStore) {
		faults := rand.New(rand.NewPCG(1, 1))
		store.fault = func(context.Context) error {
			time.Sleep(time.Duration(faults.IntN(3000)) * time.Millisecond)
			return []error{nil, errDown}[faults.IntN(2)]
		}
		purses := make([]purse, 600)
		var players sync.WaitGroup
		for key := range purses {
			players.Go(func() {
				rng := rand.New(rand.NewPCG(2, uint64(key)))
				for range 8 {
					time.Sleep(time.Duration(rng.IntN(9000)) * time.Millisecond)
					purses[key] = purse{rng.IntN(3), rng.IntN(3)}
					if err := saver.Put(key, purses[key]); err != nil {
						t.Error(err)
					}
					if rng.IntN(3) == 0 {
						saver.Release(key)
					}
				}
			})
		}
		players.Wait()
		store.Lock()
		store.fault = nil
		store.Unlock()
		must(t, saver.Close(t.Context()))
		for key, want := range purses {
			if got := store.rows[int64(key)]; got["gold"] != fmt.Sprint(want.Gold) || got["gems"] != fmt.Sprint(want.Gems) {
				t.Fatalf("record %d is %v, want %v", key, got, want)
			}
		}
	})
}

func TestLoad(t *testing.T) {
	saver := storetest.NewSaver(t, &faultyStore{rows: map[any]map[string]string{"bob": {"order": "256"}}})
	must(t, saver.Put("ann", storetest.Sample()))
	if got, _, err := saver.Load(t.Context(), "ann"); !reflect.DeepEqual(got, storetest.Sample()) || err != nil {
		t.Errorf("from memory: %+v, %v", got, err)
	}
	if _, found, err := saver.Load(t.Context(), "bob"); found || err == nil || !strings.Contains(err.Error(), `bob: field order`) {
		t.Errorf("a value out of range: %v, %v", found, err)
	}
}

// slowStore runs meanwhile between reading a record and answering with it.
type slowStore struct {
	*faultyStore
	meanwhile func()
}

func (s *slowStore) Load(ctx context.Context, key any, fields []string) (map[string]string, bool, error) {
	values, found, err := s.faultyStore.Load(ctx, key, fields)
	values = maps.Clone(values)
	s.meanwhile()
	return values, found, err
}

func TestSlowLoadDoesNotUndoAFlush(t *testing.T) {
	store := &slowStore{faultyStore: &faultyStore{rows: map[any]map[string]string{int64(1): {"gold": "10"}}}}
	saver, err := dirty.NewSaver[int, purse](store, dirty.Options{MaxRecords: 1})
	must(t, err)
	store.meanwhile = func() {
		must(t, saver.Put(1, purse{Gold: 99}))
		saver.Release(1)
		must(t, saver.Flush(t.Context()))
	}
	if got, _, err := saver.Load(t.Context(), 1); got.Gold != 99 || err != nil {
		t.Errorf("loaded %v, %v", got, err)
	}
	saver.Release(1)
	must(t, errors.Join(saver.Put(2, purse{}), saver.Close(t.Context()))) // its place is free again
}
