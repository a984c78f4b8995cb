package gateway

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"mime"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// pageFiles' scripts and styles are built from the top folder "page", by make page.
//
//go:embed page
var pageFiles embed.FS

// setPolicy lets the page load and run our own files, and nothing else.
func setPolicy(header http.Header) {
	header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
		"connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
}

// newPage serves the files, which hold no secret and so need no token.
func newPage() http.Handler {
	mux := http.NewServeMux()
	entries, _ := pageFiles.ReadDir("page")
	for _, entry := range entries {
		content, _ := pageFiles.ReadFile("page/" + entry.Name())
		mux.Handle("GET /"+strings.Replace(entry.Name(), "index.html", "{$}", 1), asset(entry.Name(), content))
	}
	return mux
}

func asset(name string, content []byte) http.HandlerFunc {
	tag := fmt.Sprintf(`W/"%.8x"`, sha256.Sum256(content))
	zipped := sync.OnceValue(func() []byte {
		var buffer bytes.Buffer
		zipper := gzip.NewWriter(&buffer)
		_, _ = zipper.Write(content) // into memory
		_ = zipper.Close()
		return buffer.Bytes()
	})
	return func(w http.ResponseWriter, r *http.Request) {
		body := content
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", tag)
		if w.Header().Set("Vary", "Accept-Encoding"); strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			w.Header().Set("Content-Encoding", "gzip")
			body = zipped()
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
	}
}
