//go:build system && !js

package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/tools/internal/webclient"
)

func TestTheDownloadIsAtMostAQuarterLargerThanTheFirstReleases(t *testing.T) {
	const firstReleaseBytes = 6_500_000
	handler, err := builtGame()
	require.NoError(t, err)
	request, answer := httptest.NewRequest(http.MethodGet, "/"+webclient.Program, nil), httptest.NewRecorder()
	request.Header.Set("Accept-Encoding", "gzip")
	handler.ServeHTTP(answer, request)
	require.Equal(t, http.StatusOK, answer.Code)
	t.Log(answer.Body.Len(), "bytes")
	assert.LessOrEqual(t, answer.Body.Len(), firstReleaseBytes*5/4)
}
