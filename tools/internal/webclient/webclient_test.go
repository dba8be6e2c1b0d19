package webclient_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/webclient"
)

func build() fstest.MapFS {
	return fstest.MapFS{
		"index.html":       {Data: []byte("<p>")},
		"backstep.wasm.gz": {Data: webclient.Pack([]byte("\x00asm"))},
		".secret":          {Data: []byte("x")},
		"below/key.toml":   {Data: []byte("x")},
	}
}

func ask(t *testing.T, method, path, header, value string) *httptest.ResponseRecorder {
	t.Helper()
	handler, err := webclient.Handler(build(), nil)
	require.NoError(t, err)
	request, answer := httptest.NewRequestWithContext(t.Context(), method, "/play/"+path, nil), httptest.NewRecorder()
	request.Header.Set(header, value)
	http.StripPrefix("/play/", handler).ServeHTTP(answer, request)
	return answer
}

func TestFilesGoCompressedToWhoeverTakesThat(t *testing.T) {
	for accepted, compressed := range map[string]bool{"br, GZIP": true, "gzip; q=0.5": true, "gzip;q=0.0": false, "": false} {
		for path, text := range map[string]string{"": "<p>", "backstep.wasm": "\x00asm"} {
			answer, want := ask(t, "GET", path, "Accept-Encoding", accepted), []byte(text)
			if compressed {
				want = webclient.Pack(want)
			}
			assert.Equal(t, want, answer.Body.Bytes(), accepted)
			assert.Equal(t, compressed, answer.Header().Get("Content-Encoding") == "gzip", accepted)
		}
	}
}

func TestTheProgramIsDownloadedOnce(t *testing.T) {
	first := ask(t, "GET", "backstep.wasm", "Accept", "*/*").Header()
	assert.Equal(t, "application/wasm", first.Get("Content-Type"))
	assert.Equal(t, http.StatusNotModified, ask(t, "GET", "backstep.wasm", "If-None-Match", first.Get("ETag")).Code)
	assert.Equal(t, http.StatusOK, ask(t, "GET", "", "If-None-Match", first.Get("ETag")).Code)
}

func TestOnlyTheBuildsOwnFilesAreServed(t *testing.T) {
	for _, path := range []string{".secret", "below/key.toml", "below", "../index.html"} {
		assert.Equal(t, http.StatusNotFound, ask(t, "GET", path, "Accept", "*/*").Code, path)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, ask(t, "POST", "", "Accept", "*/*").Code)
}

func TestAnIncompleteBuildIsRefusedAtTheStart(t *testing.T) {
	folder := build()
	program := folder["backstep.wasm.gz"]
	program.Data = program.Data[:len(program.Data)-3]
	_, err := webclient.Handler(folder, nil)
	require.ErrorContains(t, err, "cannot read backstep.wasm.gz")
	delete(folder, "backstep.wasm.gz")
	_, err = webclient.Handler(folder, nil)
	assert.ErrorContains(t, err, "has no backstep.wasm; give the folder that make web builds")
}
