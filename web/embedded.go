package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

// embedded is what is worked out once for a file that never changes.
type embedded struct {
	tag, contentType string
	// gzipped is nil for a file that gains nothing by it.
	gzipped []byte
}

func prepare(files fs.FS, name string) embedded {
	content, _ := fs.ReadFile(files, name) // serving it reports a failure
	file := embedded{tag: fmt.Sprintf("%.12x", sha256.Sum256(content)), contentType: mime.TypeByExtension(path.Ext(name))}
	if compressible(file.contentType) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(content) // a buffer does not fail
		if _ = w.Close(); packed.Len() < len(content) {
			file.gzipped = packed.Bytes()
		}
	}
	return file
}

func compressible(contentType string) bool {
	for _, kind := range []string{"text/", "javascript", "json", "xml", "wasm"} {
		if strings.Contains(contentType, kind) {
			return true
		}
	}
	return false
}

// serve sends the compressed copy if it can, and leaves all else to plain.
func (e embedded) serve(w http.ResponseWriter, r *http.Request, plain http.Handler) {
	header := w.Header()
	header.Add("Vary", "Accept-Encoding")
	if e.gzipped == nil || r.Header.Get("Range") != "" || !acceptsGzip(r) {
		header.Set("ETag", `"`+e.tag+`"`)
		plain.ServeHTTP(w, r)
		return
	}
	header.Set("ETag", `"`+e.tag+`-gzip"`)
	header.Set("Content-Type", e.contentType)
	header.Set("Content-Encoding", "gzip")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(e.gzipped))
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if coding, parameters, _ := mime.ParseMediaType(offer); coding == "gzip" {
			weight, err := strconv.ParseFloat(parameters["q"], 64)
			return err != nil || weight > 0
		}
	}
	return false
}
