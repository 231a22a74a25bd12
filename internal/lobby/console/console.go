// Package console serves the operator's web pages. They hold no data and need no
// token: all that they show comes from the operator API, which does.
//
// The source is in src, and `npm run build` bundles it into pages.
package console

import (
	"embed"
	"net/http"
	"net/url"
)

//go:embed pages
var pages embed.FS

// policy allows the console's own files and its API, and no way to turn text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Mount adds the console to the mux of the admin listener.
func Mount(mux *http.ServeMux) {
	files, _ := pages.ReadDir("pages") // embedded
	for _, file := range files {
		pattern := "GET /console/" + file.Name()
		if file.Name() == "index.html" {
			pattern = "GET /{$}"
		}
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", policy)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Referrer-Policy", "no-referrer")
			w.Header().Set("Cache-Control", "no-cache")
			http.ServeFileFS(w, r, pages, "pages/"+file.Name())
		})
	}
}

// Link returns a link that opens the console signed in. The token is in the
// fragment, which browsers send to no server, and the page removes it at once.
func Link(adminURL, token string) string {
	return adminURL + "/#" + url.Values{"token": {token}}.Encode()
}
