package httpd

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"testing"
	"time"
)

func TestAStoppingServerAnswersItsPollsAndFinishesItsRequests(t *testing.T) {
	listener, err := Listen("127.0.0.1:0", Limits{Connections: 10})
	if err != nil {
		t.Fatal(err)
	}
	listener.readTimeout = time.Minute
	var arrived, running sync.WaitGroup
	arrived.Add(2)
	unused, polled, mux := dial(t, listener), make(chan struct{}), NewMux()
	mux.HandleFunc("/poll", func(_ http.ResponseWriter, r *http.Request) {
		ctx, cancel := Poll(r.Context(), time.Hour)
		defer cancel()
		arrived.Done()
		<-ctx.Done()
		close(polled)
	})
	mux.HandleFunc("/work", func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		_, _ = io.Copy(io.Discard, unused) // the server closes it first, and does not wait for it
		if <-polled; r.Context().Err() != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	ctx, stop := context.WithCancel(t.Context())
	running.Go(func() { _ = Serve(ctx, listener, mux, slog.New(slog.DiscardHandler)) })
	for _, path := range []string{"/poll", "/work"} {
		c := dial(t, listener)
		running.Go(func() {
			if status, _ := exchange(t, c, "GET "+path+" HTTP/1.1\r\nHost: h\r\n\r\n"); status != http.StatusOK {
				t.Errorf("%s got %d", path, status)
			}
		})
	}
	arrived.Wait()
	stop()
	running.Wait()
}
