// Command holder is the baseline for long polls: a net/http server that holds each request open, and does nothing else.
package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

func main() {
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.Handler())
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	address := httptest.NewServer(mux).Listener.Addr().String()
	fmt.Fprintf(os.Stderr, "{\"players\": %q, \"admin\": %[1]q}\n", address)
	select {}
}
