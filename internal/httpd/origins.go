package httpd

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/skirmish/skirmish/internal/protocol"
)

// Origins says which web pages may call a listener. Beside those listed, it lets in pages
// from the listener itself and from any port of this machine, so that one machine needs no list.
type Origins struct {
	any      bool
	listed   []*url.URL
	ownHosts []string
}

// ParseOrigins reads a list of scheme://host[:port], in which a host may begin with "*.", or "*" alone.
func ParseOrigins(list []string) (*Origins, error) {
	o := &Origins{ownHosts: machineNames()}
	for _, text := range list {
		if text = strings.TrimSpace(text); text == "*" {
			o.any = true
			continue
		}
		origin := parseOrigin(text)
		if origin == nil || strings.Contains(strings.TrimPrefix(origin.Host, "*."), "*") {
			return nil, fmt.Errorf("%q is not an origin such as https://example.com, http://host:8080, https://*.example.com or *", text)
		}
		o.listed = append(o.listed, origin)
	}
	return o, nil
}

// Own adds a name of this machine, with or without a port. Call it before Guard.
func (o *Origins) Own(host string) {
	o.ownHosts = append(o.ownHosts, (&url.URL{Host: strings.ToLower(host)}).Hostname())
}

// Guard refuses requests from other origins, WebSockets included, and answers CORS for the allowed.
// A request with no Origin is not a page's, and passes.
func (o *Origins) Guard(next http.Handler, log *slog.Logger) http.Handler {
	warning := rate.Sometimes{Interval: time.Minute}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin, header := r.Header.Get("Origin"), w.Header()
		header.Add("Vary", "Origin")
		if origin == "" {
			next.ServeHTTP(w, r)
			return
		}
		if !o.allows(origin, r) {
			// A browser hides this answer from the page, so the log is where its maker finds the cause.
			warning.Do(func() {
				log.Warn("refused a page whose origin is not in --allow-origin", "origin", fmt.Sprintf("%.200s", origin))
			})
			Refuse(w, http.StatusForbidden, protocol.CodeOriginNotAllowed, "the origin %.200q is not in this server's --allow-origin", origin)
			return
		}
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "Retry-After")
		if r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == "" {
			next.ServeHTTP(w, r)
			return
		}
		header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
		header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		header.Set("Access-Control-Max-Age", "7200") // the most that Chromium keeps
		w.WriteHeader(http.StatusNoContent)
	})
}

func (o *Origins) allows(text string, r *http.Request) bool {
	// The browser's own word holds behind a proxy that rewrites Host.
	if o.any || r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return true
	}
	origin := parseOrigin(text)
	if origin == nil {
		return false
	}
	return strings.EqualFold(origin.Host, r.Host) || slices.Contains(o.ownHosts, origin.Hostname()) ||
		slices.ContainsFunc(o.listed, func(listed *url.URL) bool {
			suffix, wild := strings.CutPrefix(listed.Host, "*")
			return listed.Scheme == origin.Scheme && (listed.Host == origin.Host || wild && strings.HasSuffix(origin.Host, suffix))
		})
}

// parseOrigin returns an origin as a browser writes it, or nil.
func parseOrigin(text string) *url.URL {
	u, err := url.Parse(strings.TrimSuffix(strings.ToLower(text), "/"))
	if err != nil || u.Hostname() == "" || u.Scheme == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
		return nil
	}
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u
}

func machineNames() []string {
	names := []string{"localhost", "127.0.0.1", "::1", "0.0.0.0"}
	if name, err := os.Hostname(); err == nil {
		names = append(names, strings.ToLower(name), strings.ToLower(name)+".local")
	}
	addresses, _ := net.InterfaceAddrs() // with none, the names above are all
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			names = append(names, network.IP.String())
		}
	}
	return names
}
