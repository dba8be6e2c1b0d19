package document_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/roster"
)

const (
	movesFile = "fighters/ash/moves.toml"
	artFile   = "fighters/ash/art.toml"
	jabBox    = "[25, 104, 62, 38]"
)

// folder is content on disk, and the document of one of its fighters.
type folder struct {
	*document.Document
	t   *testing.T
	dir string
}

// newFolder copies frozen content, so that a balance patch changes no test.
func newFolder(t *testing.T, content fs.FS) *folder {
	t.Helper()
	f := &folder{t: t, dir: t.TempDir()}
	require.NoError(t, os.CopyFS(f.dir, content))
	return f
}

func (f *folder) open(fighter string) *folder {
	var err error
	f.Document, err = document.Open(pack.Stack{pack.Assets(f.dir)}, fighter)
	require.NoError(f.t, err)
	return f
}

func openAsh(t *testing.T) *folder {
	t.Helper()
	return newFolder(t, assets.Classic()).open("Ash")
}

func format2() fs.FS { return os.DirFS("../../../../roster/testdata/format2") }

func (f *folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *folder) read(name string) string { return readFile(f.t, f.path(name)) }

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func (f *folder) write(name, text string) {
	require.NoError(f.t, os.WriteFile(f.path(name), []byte(text), 0o600))
}

func (f *folder) all() map[string]string {
	texts := map[string]string{}
	require.NoError(f.t, fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			texts[name] = f.read(name)
		}
		return err
	}))
	return texts
}

func (f *folder) move(name string) document.Move { return f.Move(f.Fighter().Move(name)) }

func (f *folder) change(edits []document.Edit) {
	require.NoError(f.t, f.Preview(edits))
	f.Commit("change")
}

func (f *folder) widen(move string) {
	f.change(f.move(move).Entries[0].Boxes[0].Drag(document.Right, paint.V(10, 0)))
}

func TestRandomDragsGiveTheDataTheyShowAndUndoToTheSameBytes(t *testing.T) {
	for seed, fighter := range []string{"wren", "morrow"} {
		f := newFolder(t, [...]fs.FS{assets.Classic(), format2()}[seed])
		name := "fighters/" + fighter + "/moves.toml"
		f.write(name, "\ufeff"+strings.ReplaceAll(f.read(name), "\n", "\r\n"))
		before, random := f.open(fighter).all(), rand.New(rand.NewPCG(uint64(seed), 19))
		for range 12 {
			f.dragAtRandom(random)
		}
		require.NoError(t, f.Save(true))
		after, comment := f.all(), regexp.MustCompile(`# .*`)
		require.NotEqual(t, before[name], after[name])
		for name, text := range before {
			assert.Equal(t, comment.FindAllString(text, -1), comment.FindAllString(after[name], -1))
		}
		assert.Equal(t, strings.Count(after[name], "\n"), strings.Count(after[name], "\r\n"))
		loaded, err := roster.Load(os.DirFS(f.dir))
		require.NoError(t, err)
		assert.True(t, loaded.Has(f.Match.Parts()))

		for _, c := range []struct {
			step func() string
			want map[string]string
		}{{f.Undo, before}, {f.Redo, after}} {
			for name := c.step(); name != ""; name = c.step() {
				require.True(t, f.Loads())
			}
			require.NoError(t, f.Save(true))
			assert.Equal(t, c.want, f.all())
		}
	}
}

// dragAtRandom moves a hit's box, its timing or a joint, and compares what the game then loads.
func (f *folder) dragAtRandom(random *rand.Rand) {
	id := roster.MoveID(random.IntN(len(f.Fighter().Moves)))
	old, by := &f.Fighter().Moves[id], paint.V(float64(random.IntN(21)-10), float64(random.IntN(21)-10))
	if len(old.Hits) == 0 {
		name := animator.New(f.Art.Fighter(f.Fighter().Name), f.Fighter(), false).MoveArt(id).Strike
		want, joint := f.Pose(name).Joints, random.IntN(5)
		f.change(want[joint].Drag(by))
		want[joint].At = want[joint].At.Add(by)
		for i, got := range f.Pose(name).Joints {
			require.Equal(f.t, want[i].At, got.At)
		}
		return
	}
	hit := random.IntN(len(old.Hits))
	f.change(f.Move(id).Entries[hit].Boxes[0].Drag(document.Whole, by))
	f.change(f.Move(id).Entries[hit].Drag(document.Left, -1, old.Frames))
	require.True(f.t, f.Loads(), f.Problems())
	was, now := old.Hits[hit], f.Fighter().Moves[id].Hits[hit]
	wasLow, wasHigh := animator.Corners(was.Boxes[0])
	low, high := animator.Corners(now.Boxes[0])
	require.Equal(f.t, []paint.Vec{wasLow.Add(by), wasHigh.Add(by)}, []paint.Vec{low, high})
	require.Equal(f.t, roster.Span{First: max(was.On.First-1, 1), Last: was.On.Last}, now.On)
}

func TestAChangeToAnInheritedValueIsForThatMoveAlone(t *testing.T) {
	f := newFolder(t, assets.Classic())
	text := f.read(movesFile) + "\n[far]\nlike = \"stand_light\"\ninput = \"6L\"\n\n[twice]\nlike = \"rising_flame\"\ninput = \"22L\"\n"
	f.write(movesFile, text)
	f.open("ash").widen("far")
	f.widen("twice")
	require.NoError(t, f.Save(false))
	assert.True(t, strings.HasPrefix(f.read(movesFile), strings.Replace(text, "\"6L\"\n", "\"6L\"\nhit = { box = [25, 104, 72, 38] }\n", 1)+"hit = [{ on = "))
	moves := f.Fighter().Moves
	original, twice := moves[f.Fighter().Move("rising_flame")].Hits, moves[f.Fighter().Move("twice")].Hits
	assert.InDelta(t, 10, (twice[0].Boxes[0].Right - original[0].Boxes[0].Right).Float(), 0)
	assert.Equal(t, original[1:], twice[1:])
}

func TestEveryMoveAndBodyIsFoundInItsOwnFile(t *testing.T) {
	f := newFolder(t, format2()).open("morrow")
	var files []string
	for _, id := range f.MoveOrder() {
		move := f.Move(id)
		require.NotNil(t, move.Node())
		assert.InDelta(t, f.Fighter().Moves[id].Frames, move.Frames.Value, 0)
		files = append(files, move.File())
	}
	assert.True(t, slices.ContainsFunc(files, func(name string) bool { return strings.HasPrefix(name, "mechanics/") }))
	drone := f.Fighter().Moves[f.Fighter().Move("drone_shock")].Entity - 1
	before := f.Fighter().Entities[drone].Hurt[0]
	f.change(f.move("drone_shock").Body[0].Drag(document.Top, paint.V(0, 5)))
	assert.InDelta(t, 5, (f.Fighter().Entities[drone].Hurt[0].Top - before.Top).Float(), 0)
}

func TestADragThatComesBackChangesNothing(t *testing.T) {
	f := openAsh(t)
	box := f.move("stand_light").Entries[0].Boxes[0]
	require.NoError(t, f.Preview(box.Drag(document.Left|document.Top, paint.V(500, -500))))
	assert.Equal(t, "[86, 104, 1, 1]", box.Node().Inline())
	f.change(box.Drag(document.Left, paint.Vec{}))
	assert.Empty(t, f.Unsaved())
	assert.Empty(t, f.Undo())
}

func TestAMistakeIsLocatedAndSavedOnlyOnRequest(t *testing.T) {
	f := openAsh(t)
	before := f.all()
	f.change(f.move("stand_light").Frames.Add(-8))
	require.NotEmpty(t, f.Problems())
	assert.Contains(t, f.Problems()[0], f.path(movesFile)+":10: stand_light: hit ends on frame 6")
	require.ErrorIs(t, f.Save(false), document.ErrProblems)
	assert.Equal(t, before, f.all())
	f.change(f.move("stand_light").Entries[0].Drag(document.Right, -1, 5))
	assert.Empty(t, f.Problems())
	require.NoError(t, f.Save(false))
}

func TestABrokenComboIsAProblem(t *testing.T) {
	f := newFolder(t, assets.Pack("skyline")).open("kestrel")
	require.Empty(t, f.Problems())
	for _, id := range f.MoveOrder() {
		if len(f.Problems()) == 0 && len(f.Fighter().Moves[id].Hits) > 0 {
			f.change(f.Move(id).Entries[0].Numbers[0].Add(7))
		}
	}
	require.ErrorIs(t, f.Save(false), document.ErrProblems)
	assert.Contains(t, f.Problems()[0], "combos.toml:")
}

func TestAFighterWithNoArtGetsAFileForAPose(t *testing.T) {
	f := newFolder(t, assets.Classic())
	require.NoError(t, os.Remove(f.path(artFile)))
	hip := f.open("ash").Pose("stand").Joints[2]
	f.change(hip.Drag(paint.V(1, 2)))
	assert.Equal(t, paint.V(0, 83), f.Pose("stand").Hip)
	require.NoError(t, f.Save(false))
	assert.Equal(t, "format = 1\n\n[pose]\nstand = { hip = [0, 83] }\n", f.read(artFile))
	f.Undo()
	assert.Equal(t, hip.At, f.Pose("stand").Hip)
	require.NoError(t, f.Save(false))
	assert.NoFileExists(t, f.path(artFile))
}

func TestAnotherProgramsChangeIsKeptThroughSaveAndUndo(t *testing.T) {
	f := openAsh(t)
	theirs := "# a note\n" + strings.Replace(f.read(movesFile), "damage = 30", "damage = 31", 1)
	f.widen("stand_light")
	f.write(movesFile, theirs)
	require.NoError(t, f.Save(false))
	assert.Equal(t, strings.Replace(theirs, jabBox, "[25, 104, 72, 38]", 1), f.read(movesFile))
	f.Undo()
	assert.Empty(t, f.Undo())
	require.NoError(t, f.Save(false))
	assert.Equal(t, theirs, f.read(movesFile))
}

func TestAConflictLosesNeitherVersion(t *testing.T) {
	for _, keepOurs := range []bool{true, false} {
		f := openAsh(t)
		versions := map[bool]string{
			true: strings.Replace(f.read(movesFile), jabBox, "[25, 104, 72, 38]", 1), false: strings.Replace(f.read(movesFile), jabBox, "[25, 104, 50, 38]", 1),
		}
		f.widen("stand_light")
		f.write(movesFile, versions[false])
		require.ErrorIs(t, f.Save(true), document.ErrConflict)
		assert.Equal(t, versions[false], f.read(movesFile))
		copies, err := f.Resolve(keepOurs)
		require.NoError(t, err)
		require.NoError(t, f.Save(false))
		assert.Equal(t, versions[keepOurs], f.read(movesFile))
		assert.Equal(t, versions[!keepOurs], readFile(t, copies[0]))
	}
}

func TestAFailedWriteLeavesTheFileAndTheChanges(t *testing.T) {
	f := openAsh(t)
	before := f.all()
	f.widen("stand_light")
	require.NoError(t, os.Chmod(f.path(movesFile), 0o400))
	require.ErrorContains(t, f.Save(false), "read-only")
	assert.Equal(t, before, f.all())
	assert.Equal(t, []string{"moves.toml"}, f.Unsaved())

	elsewhere := t.TempDir()
	t.Setenv("TMPDIR", elsewhere)
	require.NoError(t, os.Rename(f.path("fighters"), f.path("gone")))
	require.Error(t, f.Save(true))
	copies, err := f.KeepCopies()
	require.NoError(t, err)
	assert.Contains(t, readFile(t, copies[0]), "[25, 104, 72, 38]")
	require.NoError(t, os.Remove(copies[0]))
}

func TestAFighterInAPackIsSavedThereAndABuiltInOneIsRefused(t *testing.T) {
	ash, err := fs.Sub(assets.Classic(), "fighters/ash")
	require.NoError(t, err)
	f := &folder{t: t, dir: filepath.Join(t.TempDir(), "kite")}
	require.NoError(t, os.CopyFS(f.dir, ash))
	kite, err := pack.Open(f.dir)
	require.NoError(t, err)
	_, err = document.Open(pack.Stack{pack.Default(), kite}, "ash")
	require.ErrorContains(t, err, "built in")
	f.Document, err = document.Open(pack.Stack{pack.Default(), kite}, "kite")
	require.NoError(t, err)
	f.widen("stand_light")
	require.NoError(t, f.Save(false))
	assert.Contains(t, f.read("moves.toml"), "[25, 104, 72, 38]")
}
