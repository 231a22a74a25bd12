package dirty

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"time"
)

const (
	// defaultInterval is how much a crash can lose.
	defaultInterval = 5 * time.Second
	// defaultTimeout is far more than a batch needs from a healthy store.
	defaultTimeout = 10 * time.Second
	// defaultMaxRecords is more than one process has players, and bounds the memory during an outage.
	defaultMaxRecords = 1_000_000
)

// The errors of [Saver.Put] and [Saver.Load].
var (
	ErrClosed = errors.New("dirty: the saver is closed")
	ErrFull   = errors.New("dirty: the saver is full")
)

// Key is what a store can name a record by.
type Key interface {
	~string | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Options tune a [Saver]. Zero values mean the defaults.
type Options struct {
	Interval   time.Duration // between flushes; 5 s
	Timeout    time.Duration // for one call to the store; 10 s
	MaxRecords int           // held at once; a million
	OnError    func(error)   // told of each failed periodic flush; logs with slog
}

// Saver writes the changed fields of records to a store, periodically and on
// Close. It is safe for concurrent use, and Put never waits for the store. A
// failed flush leaves its fields dirty, and a change made during a flush goes
// with the next. T follows the rules of [Tracker].
type Saver[K Key, T any] struct {
	store   Store
	options Options
	stop    chan struct{}
	turn    chan struct{} // holds a token during a flush, so that writes keep their order

	mu      sync.Mutex
	tracker *Tracker[K, T]
	loading map[K]int // calls of Load that wait for the store
	closed  bool
}

// NewSaver returns a running saver. End it with [Saver.Close].
func NewSaver[K Key, T any](store Store, options Options) (*Saver[K, T], error) {
	if store == nil {
		return nil, errors.New("dirty: the store is nil")
	}
	if options.Interval < 0 || options.Timeout < 0 || options.MaxRecords < 0 {
		return nil, fmt.Errorf("dirty: Interval (%v), Timeout (%v) and MaxRecords (%d) must not be negative",
			options.Interval, options.Timeout, options.MaxRecords)
	}
	tracker, err := NewTracker[K, T]()
	if err != nil {
		return nil, err
	}
	options.Interval = cmp.Or(options.Interval, defaultInterval)
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	options.MaxRecords = cmp.Or(options.MaxRecords, defaultMaxRecords)
	if options.OnError == nil {
		options.OnError = func(err error) { slog.Error("flush failed, and will be tried again", "error", err) }
	}
	s := &Saver[K, T]{
		store: store, options: options, tracker: tracker, loading: map[K]int{},
		stop: make(chan struct{}), turn: make(chan struct{}, 1),
	}
	go s.run()
	return s, nil
}

// Put copies a record's current state. The fields that differ from the last Put
// or Load are saved with the next flush: all of them, if there was neither.
func (s *Saver[K, T]) Put(key K, value T) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.admit(key); err != nil {
		return err
	}
	if err := s.tracker.Put(key, value); err != nil {
		return err
	}
	s.tracker.rows[key].released = false
	return nil
}

// Load returns a record, and holds it until [Saver.Release]. A record that is
// held or still unsaved comes from memory, so a player who comes straight back
// gets their latest state. Fields that the store lacks are zero.
func (s *Saver[K, T]) Load(ctx context.Context, key K) (value T, found bool, err error) {
	s.mu.Lock()
	value, found, err = s.held(key)
	s.loading[key]++
	s.mu.Unlock()
	defer s.loaded(key)
	if found || err != nil {
		return value, found, err
	}

	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	texts, found, err := s.store.Load(ctx, storeKey(key), s.tracker.Fields())
	if err != nil {
		return value, false, fmt.Errorf("dirty: load record %v: %w", key, err)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if newer, held, err := s.held(key); held || err != nil || !found {
		return newer, held, err
	}
	if value, err = s.parse(key, texts); err != nil {
		return value, false, err
	}
	return value, true, s.tracker.Reset(key, value)
}

// loaded ends a Load. Until then the record stays in memory, since what the
// store answers may be older than a flush that ran meanwhile.
func (s *Saver[K, T]) loaded(key K) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loading[key]--; s.loading[key] == 0 {
		delete(s.loading, key)
	}
	if r, ok := s.tracker.rows[key]; ok {
		s.dropIfDone(r)
	}
}

// Release frees a record's memory once its changes are saved. It stays in the store.
func (s *Saver[K, T]) Release(key K) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r, ok := s.tracker.rows[key]; ok {
		r.released = true
		s.dropIfDone(r)
	}
}

// Pending returns how many records have changes waiting for a flush.
func (s *Saver[K, T]) Pending() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tracker.waiting
}

// Close refuses further changes and flushes. If that fails, the changes are
// kept, and Close may be called again.
func (s *Saver[K, T]) Close(ctx context.Context) error {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.stop)
	}
	s.mu.Unlock()
	return s.Flush(ctx)
}

func (s *Saver[K, T]) admit(key K) error {
	if s.closed {
		return ErrClosed
	}
	if len(s.tracker.rows) >= s.options.MaxRecords && s.tracker.rows[key] == nil {
		return fmt.Errorf("%w: record %v is over the limit of %d; release some, or raise MaxRecords", ErrFull, key, s.options.MaxRecords)
	}
	return nil
}

// held returns a copy of a record that is in memory.
func (s *Saver[K, T]) held(key K) (value T, found bool, err error) {
	r := s.tracker.rows[key]
	if err := s.admit(key); err != nil || r == nil {
		return value, false, err
	}
	r.released = false
	texts := make(map[string]string, len(r.cells))
	for i, f := range s.tracker.schema {
		texts[f.name] = f.codec.text(r.cells[i])
	}
	value, err = s.parse(key, texts)
	return value, err == nil, err
}

func (s *Saver[K, T]) parse(key K, texts map[string]string) (T, error) {
	var value, none T
	if err := s.tracker.schema.parse(reflect.ValueOf(&value).Elem(), texts); err != nil {
		return none, fmt.Errorf("dirty: load record %v: %w", key, err)
	}
	return value, nil
}

func (s *Saver[K, T]) dropIfDone(r *row[K]) {
	if r.released && !r.queued && !r.saving && s.loading[r.key] == 0 {
		s.tracker.Delete(r.key)
	}
}

func storeKey[K Key](key K) any {
	switch v := reflect.ValueOf(key); {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return asUint.value(cell{bits: v.Uint()})
	default:
		return v.String()
	}
}
