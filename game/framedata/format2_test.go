package framedata_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/framedata"
	"github.com/backstep/backstep/game/roster"
)

func TestBranchesExpressionsAndEntitiesAreMeasured(t *testing.T) {
	content, err := roster.Load(os.DirFS("../roster/testdata/format2"))
	require.NoError(t, err)
	rows := map[string]framedata.Move{}
	for _, fighter := range content.Fighters() {
		m, err := content.Match(fighter, fighter, "skybridge")
		require.NoError(t, err)
		for _, row := range framedata.Measure(m) {
			rows[row.Name] = row
		}
	}
	// Seven frames of charge, each worth a point, and then a move that hits on its sixth.
	assert.Equal(t, [2]int{7 + 6, 60 + 7}, [2]int{rows["ignition"].Startup, rows["ignition"].Damage})
	shock := rows["drone_shock"]
	assert.Equal(t, "drone", shock.Entity)
	assert.Equal(t, [4]int{14, 5, 36, 26 - (36 - 14)}, [4]int{shock.Startup, shock.Active, shock.Total, *shock.OnHit})
	assert.Zero(t, rows["toss_rivet"].Startup, "the trap is not sprung")
}
