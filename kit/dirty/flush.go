package dirty

import (
	"context"
	"fmt"
	"time"
)

// batchRecords go to the store in one call: enough to share a round trip or a
// commit, and few enough that copying them keeps no Put waiting.
const batchRecords = 256

func (s *Saver[K, T]) run() {
	ticker := time.NewTicker(s.options.Interval)
	defer ticker.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-ticker.C:
			if err := s.Flush(context.Background()); err != nil {
				s.options.OnError(err)
			}
		}
	}
}

// Flush saves the changes made so far. If it returns nil, the store has them all.
func (s *Saver[K, T]) Flush(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return fmt.Errorf("dirty: flush: %w", ctx.Err())
	}
	var refusal error
	refused := 0
	// What changes from now on queues behind these, and waits for the next flush.
	for left := s.Pending(); left > 0; left -= batchRecords {
		rows, records := s.take(min(left, batchRecords))
		if err := s.save(ctx, rows, records); err != nil {
			return fmt.Errorf("dirty: flush: %w (unsaved records: %d)", err, s.Pending())
		}
		for _, record := range records {
			if record.Err == nil {
				continue
			}
			if refused++; refusal == nil {
				refusal = fmt.Errorf("dirty: flush: the store refused record %v: %w", record.Key, record.Err)
			}
		}
	}
	if refused > 1 {
		return fmt.Errorf("%w (and %d more)", refusal, refused-1)
	}
	return refusal
}

// take copies the n oldest changed rows and takes their flags off, so that a
// change during the flush flags them anew.
func (s *Saver[K, T]) take(n int) ([]*row[K], []Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	rows, records := make([]*row[K], n), make([]Record, n)
	for i := range rows {
		r := s.tracker.first
		fields := make([]Field, len(r.cells))
		for j, f := range s.tracker.schema {
			fields[j] = Field{f.name, f.codec.value(r.cells[j]), r.changed.Has(j)}
		}
		rows[i], records[i] = r, Record{Key: storeKey(r.key), Fields: fields}
		r.saving = true
		s.tracker.clean(r)
	}
	return rows, records
}

// save sends records to the store, and flags again what it may not have written.
func (s *Saver[K, T]) save(ctx context.Context, rows []*row[K], records []Record) error {
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	saved := false
	defer func() { // also if the store panics
		s.mu.Lock()
		defer s.mu.Unlock()
		for i, r := range rows {
			for j, f := range records[i].Fields {
				if f.Changed && (!saved || records[i].Err != nil) {
					r.changed.Mark(j)
					s.tracker.enqueue(r)
				}
			}
			r.saving = false
			s.dropIfDone(r)
		}
	}()
	err := s.store.Save(ctx, records)
	saved = err == nil
	return err
}
