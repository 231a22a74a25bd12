package console

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/skirmish/skirmish/internal/httpd"
)

func TestEachFileIsServedUnderThePolicy(t *testing.T) {
	mux := httpd.NewMux()
	Mount(mux)
	for path, kind := range map[string]string{
		"/": "text/html", "/console/console.js": "javascript", "/console/console.css": "text/css", "/console/icon.svg": "image/svg+xml",
	} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		sent := w.Header().Get("Content-Security-Policy")
		if w.Code != http.StatusOK || !strings.Contains(w.Header().Get("Content-Type"), kind) ||
			!strings.HasPrefix(sent, "default-src 'none'") || strings.Contains(sent, "unsafe") {
			t.Errorf("%s: %d %v", path, w.Code, w.Header())
		}
	}
}

func TestALinkCarriesAnyTokenWhereNoServerSeesIt(t *testing.T) {
	const token = "a token & more?#=+/%"
	link, err := url.Parse(Link("http://127.0.0.1:7401", token))
	if err != nil {
		t.Fatal(err)
	}
	if fragment, _ := url.ParseQuery(link.EscapedFragment()); fragment.Get("token") != token || link.RequestURI() != "/" {
		t.Errorf("the link is %s", link)
	}
}
