package httpd

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/skirmish/skirmish/internal/protocol"
)

const (
	// ReadTimeout is how long a request's headers may take to arrive, and then its body.
	ReadTimeout = 5 * time.Second
	// maxHeaderBytes leaves room for a long token and a browser's cookies.
	maxHeaderBytes = 16 << 10
	// writeTimeout outlasts the longest poll.
	writeTimeout = protocol.MaxWait + 15*time.Second
	idleTimeout  = 2 * time.Minute
	// shutdownGrace is how long requests get to finish once the server stops.
	shutdownGrace = 10 * time.Second
)

// servingKey finds, in a request's context, the context of Serve.
type servingKey struct{}

// Poll returns the context of a request's long poll. It ends after wait, or as soon as the server stops.
func Poll(request context.Context, wait time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(request, wait)
	serving, ok := request.Value(servingKey{}).(context.Context)
	if !ok {
		return ctx, cancel
	}
	forget := context.AfterFunc(serving, cancel)
	return ctx, func() { forget(); cancel() }
}

// Serve answers requests until ctx ends. Then it ends the long polls, and lets the other requests finish.
func Serve(ctx context.Context, listener *Listener, handler http.Handler, log *slog.Logger) error {
	requests := context.WithValue(context.WithoutCancel(ctx), servingKey{}, ctx)
	var unused unusedConns
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: listener.readTimeout,
		ReadTimeout:       2 * listener.readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnState: func(c net.Conn, state http.ConnState) {
			c.(*conn).enter(state)
			unused.track(c, state)
		},
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(unused.close)
	stopped := make(chan struct{})
	cancelStop := context.AfterFunc(ctx, func() {
		defer close(stopped)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close() // there is nothing gentler left to try
		}
	})
	err := server.Serve(listener)
	if !cancelStop() {
		<-stopped
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// unusedConns are those that have yet to carry a request. Browsers open them ahead of need, and Shutdown would wait 5 s for each.
type unusedConns struct{ conns sync.Map }

func (u *unusedConns) track(c net.Conn, state http.ConnState) {
	if state == http.StateNew {
		u.conns.Store(c, nil)
	} else {
		u.conns.Delete(c)
	}
}

func (u *unusedConns) close() {
	for c := range u.conns.Range {
		_ = c.(net.Conn).Close()
	}
}

// NewMux returns a mux that answers 404 and 405 with problem documents.
func NewMux() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		probe := r.WithContext(r.Context())
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
			probe.Method = method
			if _, pattern := mux.Handler(probe); pattern != "/" {
				w.Header().Add("Allow", method)
			}
		}
		if w.Header().Get("Allow") != "" {
			Refuse(w, http.StatusMethodNotAllowed, protocol.CodeMethodNotAllowed, "%.200q does not take %.16s", r.URL.Path, r.Method)
		} else {
			Refuse(w, http.StatusNotFound, protocol.CodeNotFound, "this listener has no route %.200q", r.URL.Path)
		}
	})
	return mux
}
