// Package web serves what players open in a browser: an index at /, each game's pages
// at /play/NAME/, and the TypeScript SDK and the page shell under /sdk/.
//
// A program that calls skirmish.Main has all this on its player listener already.
package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"

	"github.com/skirmish/skirmish/game"
	"github.com/skirmish/skirmish/internal/gamedef"
)

//go:embed pages
var pages embed.FS

// card is a game on the index.
type card struct {
	Name     string
	Playable bool
	Cover    string
}

// Mount adds the routes to mux. It fails if a game's pages have no index.html.
func Mount(mux *http.ServeMux, games ...game.Definition) error {
	specs, err := gamedef.Specs(games)
	if err != nil {
		return err
	}
	var cards []card
	for _, spec := range specs {
		c := card{Name: spec.Name, Playable: spec.Pages != nil}
		if c.Playable {
			if _, err := fs.Stat(spec.Pages, indexFile); err != nil {
				return fmt.Errorf("game %q: its pages have no %s at their root, or in the one folder that they hold", spec.Name, indexFile)
			}
			c.Cover = findCover(spec.Pages)
			mountFiles(mux, "/play/"+spec.Name+"/", spec.Pages)
		}
		cards = append(cards, c)
	}
	sdk, err := fs.Sub(pages, "pages/sdk")
	if err != nil {
		return err
	}
	mountFiles(mux, "/sdk/", sdk)

	var index bytes.Buffer
	if err := template.Must(template.ParseFS(pages, "pages/index.html")).Execute(&index, cards); err != nil {
		return err
	}
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		protect(w.Header())
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(index.Bytes()) // fails only if the caller has gone
	})
	return nil
}

func findCover(files fs.FS) string {
	for _, name := range []string{"cover.svg", "cover.png", "cover.jpg", "cover.webp"} {
		if _, err := fs.Stat(files, name); err == nil {
			return name
		}
	}
	return ""
}
