package framedata_test

import (
	"os"
	"path/filepath"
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

func TestTheTargetHasTheFightersHealthAndIsNeverKnockedOut(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../roster/testdata/format2")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "fighters/kestrel/moves.toml"), []byte(`format = 2
ignition = { input = "P", frames = 20, hit = { on = 5, box = [0, 0, 50, 50], damage = "opponent.health / 2" } }
afterburner = { like = "ignition", input = "K", hit.damage = 90000 }
full_burn = { input = "S", frames = 1 }`), 0o600))
	content, err := roster.Load(os.DirFS(dir))
	require.NoError(t, err)
	m, err := content.Match("kestrel", "kestrel", "skybridge")
	require.NoError(t, err)
	rows := map[string]framedata.Move{}
	for _, row := range framedata.Measure(m) {
		rows[row.Name] = row
	}
	assert.Equal(t, [2]int{int(m.Fighters[0].Health) / 2, 90000}, [2]int{rows["ignition"].Damage, rows["afterburner"].Damage})
	assert.Equal(t, rows["ignition"].OnHit, rows["afterburner"].OnHit)
}
