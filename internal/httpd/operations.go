package httpd

import (
	"io"
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Operations are the routes that every admin listener has.
type Operations struct {
	Ready   func() bool
	Metrics prometheus.Gatherer
	// AdminToken opens the profiles. If it is empty, nothing does.
	AdminToken string
}

// Mount adds the probes, the metrics and the profiles to a mux.
func (o Operations) Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !o.Ready() {
			Refuse(w, http.StatusServiceUnavailable, protocol.CodeUnavailable, "not ready; the log says why")
			return
		}
		_, _ = io.WriteString(w, "ready\n")
	})
	mux.Handle("GET /metrics", promhttp.HandlerFor(o.Metrics, promhttp.HandlerOpts{}))
	mux.Handle("/debug/pprof/", Guard(o.AdminToken, profiles()))
}

func profiles() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}
