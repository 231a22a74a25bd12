package postgres

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/lobby/store"
)

func TestWritersTakeTurnsOnOneClock(t *testing.T) {
	t.Parallel()
	url := newURL(t)
	first, _ := openWired(t, url, patient)
	check(t, first.Writer.Exec(`INSERT INTO sweeps VALUES (1, 0, 0)`))
	var writing sync.WaitGroup
	for range 3 {
		db, _ := openWired(t, url, patient)
		w := db.Writer.(*writer)
		count := func() error {
			var last, turns int64
			readErr := w.Query(`SELECT at, listened FROM sweeps`, nil, func(row store.Scanner) error { return row.Scan(&last, &turns) })
			now, err := w.Now()
			if err == nil && now.UnixMicro() <= last {
				t.Errorf("a turn at %v follows one at %v", now, time.UnixMicro(last))
			}
			return errors.Join(readErr, err, w.Exec(`UPDATE sweeps SET at = $1, listened = $2`, now.UnixMicro(), turns+1))
		}
		writing.Go(func() {
			for range 30 {
				if err := w.transact(count); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writing.Wait()
	if turns := column(t, first.Writer, `SELECT listened::text FROM sweeps`)[0]; turns != "90" {
		t.Errorf("%s of 90 turns were counted", turns)
	}
}

func TestAListenerHearsOfCommitsAndOfItsOwnReturn(t *testing.T) {
	t.Parallel()
	url := newURL(t)
	talker, listener := mustOpen(t, url).Writer.(*writer), mustOpen(t, url+"&application_name=listener")
	woken := make(chan struct{}, 16)
	ctx, stop := context.WithCancel(t.Context())
	var listening sync.WaitGroup
	defer listening.Wait()
	defer stop()
	listening.Go(func() { listener.Shared.Listen(ctx, func() { woken <- struct{}{} }) })
	notify := func() { check(t, talker.transact(func() error { talker.Notify(); return nil })) }
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"connecting", func() {}},
		{"a commit", notify},
		{"connecting again", func() {
			check(t, common.Exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'listener'`))
		}},
		{"a later commit", notify},
	} {
		step.do()
		select {
		case <-woken:
		case <-time.After(time.Minute):
			t.Fatalf("%s woke nobody", step.name)
		}
	}
}
