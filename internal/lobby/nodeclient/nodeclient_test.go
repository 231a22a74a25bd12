package nodeclient

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/skirmish/skirmish/internal/config"
	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
)

func TestOnlyListedAnswersAreDefinite(t *testing.T) {
	const entry = `"udp": "h:1", "websocket": "ws://h:1/"`
	for _, c := range []struct {
		call   string
		status int
		body   string
		want   string // empty if the answer decides nothing
	}{
		{"create", 200, `{` + entry + `}`, "h:1"},
		{"create", 409, `{"code": "full"}`, "full"},
		{"create", 409, `{"code": "fenced", "status": "anything"}`, "fenced"},
		{"create", 409, `{"code": "busy"}`, ""},
		{"create", 409, ``, ""},
		{"create", 503, `{"code": "full"}`, ""},
		{"create", 201, `{` + entry + `}`, ""},
		{"create", 307, ``, ""},
		{"create", 404, ``, ""},
		{"create", 200, `{}`, ""},
		{"create", 200, `{` + entry, ""},
		{"create", 200, `{"udp": "` + strings.Repeat("h", maxField+1) + `"}`, ""},
		{"create", 200, strings.Repeat(" ", maxAnswer) + `{` + entry + `}`, ""},
		{"confirm", 200, `{"state": "created", ` + entry + `}`, "created"},
		{"confirm", 200, `{"state": "pending"}`, "pending"},
		{"confirm", 200, `{"state": "absent"}`, "absent"},
		{"confirm", 200, `{"state": "created"}`, ""},
		{"confirm", 200, `{"state": "?"}`, ""},
		{"confirm", 404, `{"state": "absent"}`, ""},
		{"cancel", 204, ``, "agreed"},
		{"cancel", 200, ``, ""},
		{"cancel", 404, ``, ""},
		{"capacity", 200, `{"stamp": "s"}`, "s"},
		{"capacity", 200, `<html>`, ""},
		{"capacity", 401, `{"stamp": "s"}`, ""},
	} {
		calls := 0
		node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if calls++; r.Header.Get("Authorization") != "Bearer secret" || !strings.HasPrefix(r.URL.Path, "/v1/") {
				t.Errorf("%s came with %q", r.URL, r.Header.Get("Authorization"))
			}
			w.Header().Set("Location", "/v1/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		got, err := ask(t, New(httpd.Sharing("secret"), config.Allocation{Timeout: time.Minute}), c.call, node.URL+"/")
		node.Close()
		if (err == nil) != (c.want != "") || err == nil && got != c.want || calls != 1 {
			t.Errorf("%s answered %d %.60s: got %q, %v in %d calls; want %q", c.call, c.status, c.body, got, err, calls, c.want)
		}
	}
}

func TestASilentNodeTimesOut(t *testing.T) {
	node := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer node.Close()
	if got, err := ask(t, New(httpd.Sharing("secret"), config.Allocation{Timeout: 10 * time.Millisecond}), "confirm", node.URL); err == nil {
		t.Errorf("got %q", got)
	}
}

func ask(t *testing.T, c *Client, call, url string) (string, error) {
	defer c.Close()
	switch call {
	case "create":
		entry, refusal, err := c.Create(t.Context(), url, "id", protocol.Create{})
		return cmp.Or(entry.UDP, string(refusal)), err
	case "confirm":
		answer, err := c.Confirm(t.Context(), url, "id")
		return string(answer.State), err
	case "cancel":
		return "agreed", c.Cancel(t.Context(), url, "id")
	default:
		capacity, err := c.Capacity(t.Context(), url)
		return capacity.Stamp, err
	}
}
