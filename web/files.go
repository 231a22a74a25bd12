package web

import (
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
)

const indexFile = "index.html"

// policy lets a page load its own files and nothing inline. WebSockets may go anywhere, since nodes
// come and go, and WebAssembly may run, since that is how engines reach the web.
const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' ws: wss:; img-src 'self' data: blob:; " +
	"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

func protect(header http.Header) {
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-cache") // a page must not outlive the server's rules
}

// mountFiles serves a folder's files, but neither hidden ones nor a listing.
func mountFiles(mux *http.ServeMux, prefix string, files fs.FS) {
	server := http.StripPrefix(prefix, http.FileServerFS(files))
	var prepared sync.Map // by name, for embedded files, which have no time and never change
	mux.HandleFunc("GET "+prefix, func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, prefix)
		if strings.HasSuffix(r.URL.Path, "/") {
			name += indexFile
		}
		info, err := fs.Stat(files, name)
		if err != nil || info.IsDir() || strings.Contains("/"+name, "/.") {
			httpd.Refuse(w, http.StatusNotFound, protocol.CodeNotFound, "there is no file %.200q", r.URL.Path)
			return
		}
		protect(w.Header())
		if !info.ModTime().IsZero() {
			server.ServeHTTP(w, r)
			return
		}
		file, _ := prepared.LoadOrStore(name, sync.OnceValue(func() embedded { return prepare(files, name) }))
		file.(func() embedded)().serve(w, r, server)
	})
}
