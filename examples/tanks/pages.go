package tanks

import "embed"

// pages is the browser's client. `npm run build` makes its script from the src folder.
//
//go:embed pages
var pages embed.FS
