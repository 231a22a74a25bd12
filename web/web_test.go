package web_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/web"
)

func get(mux *http.ServeMux, path, tag string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	r.Header.Set("If-None-Match", tag)
	mux.ServeHTTP(w, r)
	return w
}

func ExampleMount() {
	pages := fstest.MapFS{"index.html": {Data: []byte("<h1>Chess</h1>")}}
	mux := http.NewServeMux()
	if err := web.Mount(mux, game.Relay("chess", game.Pages(pages))); err != nil {
		log.Fatal(err)
	}
	fmt.Println(get(mux, "/play/chess/", "").Body)
	// Output: <h1>Chess</h1>
}

func TestRoutes(t *testing.T) {
	pages := fstest.MapFS{"index.html": {Data: []byte("board")}, "cover.png": {}, "art/a.css": {Data: []byte("b{}")}, ".env": {}}
	mux := http.NewServeMux()
	if err := web.Mount(mux, game.Relay("chess", game.Pages(pages)), game.Relay("bare")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"/": `src="/play/chess/cover.png"`, "/play/chess/": "board", "/play/chess/art/a.css": "b{}", "/sdk/skirmish.js": "parseReplay",
	} {
		w := get(mux, path, "")
		if !strings.Contains(w.Body.String(), want) || !strings.HasPrefix(w.Header().Get("Content-Security-Policy"), "default-src 'self'") {
			t.Errorf("%s: %d %v %.200s", path, w.Code, w.Header(), w.Body)
		}
	}
	for _, path := range []string{"/play/bare/", "/play/chess/.env", "/play/chess/art", "/play/chess/art/", "/play/chess/%2e%2e/x", "/sdk/"} {
		if w := get(mux, path, ""); w.Code != http.StatusNotFound {
			t.Errorf("%s: %d, want 404", path, w.Code)
		}
	}
	tag := get(mux, "/play/chess/", "").Header().Get("ETag")
	if same, other := get(mux, "/play/chess/", tag), get(mux, "/sdk/skirmish.js", tag); same.Code != http.StatusNotModified || other.Code != http.StatusOK {
		t.Errorf("with the tag %s, its file answers %d and another %d", tag, same.Code, other.Code)
	}
}

func TestScriptsAreCompressedForWhoeverAcceptsIt(t *testing.T) {
	mux := http.NewServeMux()
	if err := web.Mount(mux); err != nil {
		t.Fatal(err)
	}
	ask := func(accept, tag string) *httptest.ResponseRecorder {
		r, w := httptest.NewRequest(http.MethodGet, "/sdk/skirmish.js", nil), httptest.NewRecorder()
		r.Header.Set("Accept-Encoding", accept)
		r.Header.Set("If-None-Match", tag)
		mux.ServeHTTP(w, r)
		return w
	}
	plain := ask("br, gzip;q=0", "")
	packed := ask("deflate, gzip", plain.Header().Get("ETag"))
	size, header := packed.Body.Len(), packed.Header()
	reader, err := gzip.NewReader(packed.Body)
	if err != nil {
		t.Fatal(packed.Code, err)
	}
	if text, _ := io.ReadAll(reader); string(text) != plain.Body.String() || size > len(text)/2 ||
		header.Get("Content-Encoding") != "gzip" || header.Get("Vary") != "Accept-Encoding" || header.Get("Content-Type") != plain.Header().Get("Content-Type") {
		t.Errorf("%d bytes unpack to %d, of %d: %v", size, len(text), plain.Body.Len(), header)
	}
	if again := ask("gzip", header.Get("ETag")); again.Code != http.StatusNotModified {
		t.Errorf("its own tag gets %d", again.Code)
	}
}

func TestPagesMayBeInAFolder(t *testing.T) {
	mux := http.NewServeMux()
	if err := web.Mount(mux, game.Relay("chess", game.Pages(fstest.MapFS{"web/dist/index.html": {Data: []byte("board")}}))); err != nil {
		t.Fatal(err)
	}
	if w := get(mux, "/play/chess/", ""); w.Body.String() != "board" {
		t.Error(w.Code, w.Body)
	}
}

func TestPagesNeedAnIndex(t *testing.T) {
	err := web.Mount(http.NewServeMux(), game.Relay("chess", game.Pages(fstest.MapFS{"pages/index.html": {}, "art/a.png": {}})))
	if err == nil || !strings.Contains(err.Error(), `"chess": its pages have no index.html`) {
		t.Error(err)
	}
}
