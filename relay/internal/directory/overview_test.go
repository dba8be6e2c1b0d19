package directory_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/directory"
)

func TestOverviewsOfVersion1AreReadWholeAndAddUp(t *testing.T) {
	data, err := os.ReadFile("testdata/v1-overviews.json")
	require.NoError(t, err)
	assert.JSONEq(t, string(data), string(directory.DecodeOverviews([][]byte{data}).Encode()))

	sum := directory.DecodeOverviews([][]byte{data, []byte("{"), []byte(`{"version":2,"games":{"tug":{"online":1}}}`), data})["tug"]
	assert.Equal(t, 10, sum.Online)
	assert.Len(t, sum.Lounges, 1, "a lounge on its way between two relays is listed once")
}
