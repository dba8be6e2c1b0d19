package online

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/netplay"
)

func TestAFailedDownloadSaysWhy(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("/api/matches/busy/replay", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	routes.HandleFunc("/api/matches/short/replay", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") })
	routes.Handle("/api/matches/moved/replay", http.RedirectHandler("/", http.StatusFound))
	server := httptest.NewServer(routes)
	defer server.Close()
	for id, want := range map[string]string{"busy": "answered 503", "short": "cut off", "moved": "answered 302", "gone": fs.ErrNotExist.Error()} {
		_, err := DownloadReplay(t.Context(), server.Listener.Addr().String(), id, netplay.RelayConfig{})
		assert.ErrorContains(t, err, want, id)
	}
}
