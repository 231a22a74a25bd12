package arena

import (
	"embed"
	"io/fs"
)

// embedded is the browser's client. `npm run build` makes its script from the src folder.
//
//go:embed pages
var embedded embed.FS

func pages() fs.FS {
	files, _ := fs.Sub(embedded, "pages") // it fails only for a malformed name
	return files
}
