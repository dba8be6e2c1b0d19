package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/cli"
)

func sample() []file {
	return []file{{name: "game", data: []byte("code"), program: true}, {name: "LICENSE", data: []byte("terms")}}
}

func TestArchivesUnpackIntoOneFolderWithProgramsExecutable(t *testing.T) {
	date := time.Date(2026, 1, 2, 3, 4, 6, 0, time.UTC)
	packed, err := packTar("r", sample(), date)
	require.NoError(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed.data))
	require.NoError(t, err)
	tarred := tar.NewReader(unpacked)
	packed, err = packZip("r", sample(), date)
	require.NoError(t, err)
	zipped, err := zip.NewReader(bytes.NewReader(packed.data), int64(len(packed.data)))
	require.NoError(t, err)

	for i, mode := range []fs.FileMode{0o755, 0o644} {
		want := sample()[i]
		header, err := tarred.Next()
		require.NoError(t, err)
		data, err := io.ReadAll(tarred)
		require.NoError(t, err)
		assert.Equal(t, "r/"+want.name, header.Name)
		assert.Equal(t, want.data, data)
		data, err = fs.ReadFile(zipped, "r/"+want.name)
		require.NoError(t, err)
		assert.Equal(t, want.data, data)
		for _, info := range []fs.FileInfo{header.FileInfo(), zipped.File[i].FileInfo()} {
			assert.Equal(t, mode, info.Mode())
			assert.True(t, date.Equal(info.ModTime()))
		}
	}
}

func TestModuleWithoutALicenceIsNotShipped(t *testing.T) {
	licensed := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(licensed, "Licence.md"), []byte("terms"), 0o600))
	text, err := gatherLicences(map[string]string{"a v1": licensed})
	require.NoError(t, err)
	assert.Equal(t, "==== a v1: Licence.md ====\n\nterms\n", string(text))
	_, err = gatherLicences(map[string]string{"a v1": licensed, "b v2": t.TempDir()})
	assert.ErrorContains(t, err, "b v2 has no licence file")
}

func dist(t *testing.T, args ...string) (status int, output string) {
	t.Helper()
	var out bytes.Buffer
	status = cli.Run(t.Context(), "dist", description, &command{}, args, cli.Streams{Out: &out, Err: &out})
	return status, out.String()
}

func TestUnknownTargetListsTheKnown(t *testing.T) {
	status, output := dist(t, "--only", "plan9-386")
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "darwin-arm64")
}
