package logqueue_test

import (
	"bytes"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/relay/internal/logqueue"
)

func TestCloseWritesWhatWaitsInOrderAndWithItsAttributes(t *testing.T) {
	var text bytes.Buffer
	log, queue := logqueue.New(slog.New(slog.NewTextHandler(&text, nil)))
	log.With("relay", "west").WithGroup("match").Info("first", "id", 7)
	log.Debug("hidden")
	log.Info("second")
	queue.Close()
	assert.Regexp(t, `msg=first relay=west match.id=7\n.*msg=second\n$`, text.String())
	assert.Equal(t, 2, strings.Count(text.String(), "\n"))
	assert.Zero(t, queue.Dropped())
}

func TestLinesThatTheLogRefusesAreCounted(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	log, queue := logqueue.New(slog.New(slog.NewTextHandler(writer, nil)))
	log.Info("lost")
	queue.Close()
	assert.EqualValues(t, 1, queue.Dropped())
}
