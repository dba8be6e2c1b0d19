// Package webclient serves the game's browser build, the folder that backstep-web makes.
package webclient

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The files that a build cannot do without. Program is stored with the suffix Compressed.
const (
	Page       = "index.html"
	Program    = "backstep.wasm"
	Compressed = ".gz"
)

const (
	// maxBytes bounds the whole folder, which is kept in memory.
	maxBytes = 256 << 20
	// downloadTime replaces the server's own limit, which suits small answers.
	downloadTime = 10 * time.Minute
	// policy lets the page run only its own code, whose sound worklet is a blob, and talk only to relays.
	policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval' blob:; connect-src 'self' ws: wss:; img-src 'self' data:"
)

type file struct {
	packed []byte
	digest string
}

// site has each file by the name that it is asked for under.
type site map[string]file

// Files reads those at the top of a build's folder. With a game, they are a build that plays it.
func Files(folder fs.FS, game *Game) (map[string][]byte, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("cannot read the browser build: %w; make web builds one", err)
	}
	files := map[string][]byte{}
	total := int64(0)
	for _, entry := range entries {
		info, err := fs.Stat(folder, entry.Name())
		if err != nil || !info.Mode().IsRegular() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		total += info.Size()
		if total > maxBytes {
			return nil, fmt.Errorf("the browser build is larger than %d MiB; give the folder that make web builds", maxBytes>>20)
		}
		if files[entry.Name()], err = load(folder, entry.Name()); err != nil {
			return nil, fmt.Errorf("cannot read %s of the browser build: %w; make web builds it anew", entry.Name(), err)
		}
	}
	for _, name := range []string{Page, Program} {
		_, plain := files[name]
		if _, compressed := files[name+Compressed]; !plain && !compressed {
			return nil, fmt.Errorf("the browser build has no %s; give the folder that make web builds", name)
		}
	}
	if game != nil {
		files[Page], files[GameFile] = game.Page(files[Page]), game.Zip
	}
	return files, nil
}

func load(folder fs.FS, name string) ([]byte, error) {
	data, err := fs.ReadFile(folder, name)
	if err == nil && strings.HasSuffix(name, Compressed) {
		err = unpack(io.Discard, data)
	}
	return data, err
}

// Handler serves the Files, compressed. It reads them once, so that a build in progress is never served. A
// file whose name ends in .gz is served without that ending.
func Handler(folder fs.FS, game *Game) (http.Handler, error) {
	files, err := Files(folder, game)
	if err != nil {
		return nil, err
	}
	served := site{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data := files[name]
		if !strings.HasSuffix(name, Compressed) {
			data = Pack(data)
		}
		served[strings.TrimSuffix(name, Compressed)] = file{data, fmt.Sprintf("%.16x", sha256.Sum256(data))}
	}
	return served, nil
}

// Pack compresses data with gzip.
func Pack(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data) // a buffer takes anything
	_ = writer.Close()
	return packed.Bytes()
}

func unpack(to io.Writer, packed []byte) error {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		_, err = io.Copy(to, reader)
	}
	return err
}

func (s site) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	header := w.Header()
	name := cmp.Or(strings.TrimPrefix(request.URL.Path, "/"), Page)
	f, found := s[name]
	switch {
	case !found:
		http.NotFound(w, request)
		return
	case request.Method != http.MethodGet && request.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "only GET and HEAD", http.StatusMethodNotAllowed)
		return
	}
	// The tag is weak, since it stands for both encodings.
	header.Set("ETag", `W/"`+f.digest+`"`)
	header.Set("Cache-Control", "no-cache")
	header.Set("Vary", "Accept-Encoding")
	if strings.Contains(request.Header.Get("If-None-Match"), f.digest) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	header.Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream"))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", policy)
	// Neither a writer without deadlines nor a client that leaves is anything to report.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(downloadTime))
	if takesGzip(request) {
		header.Set("Content-Encoding", "gzip")
		header.Set("Content-Length", strconv.Itoa(len(f.packed)))
		_, _ = w.Write(f.packed)
	} else if request.Method == http.MethodGet {
		_ = unpack(w, f.packed)
	}
}

func takesGzip(request *http.Request) bool {
	for offer := range strings.SplitSeq(strings.ToLower(request.Header.Get("Accept-Encoding")), ",") {
		if coding, weight, weighted := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q="); coding == "gzip" {
			return !weighted || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}
