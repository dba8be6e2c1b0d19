package menu

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/roster"
)

const (
	scanInterval = 500 * time.Millisecond
	// An assets folder has its files at most this deep, as in fighters/NAME/sounds/hit.wav.
	assetDepth      = 4
	maxWatchedFiles = 4096
)

// folderWatch notices edits to an assets folder by the sizes and dates of its files.
type folderWatch struct {
	files fs.FS
	// seen is 0 at first, so that what was edited before training began is read too.
	seen      uint64
	sinceScan time.Duration
	// mistakes are why the files as they are now cannot be used.
	mistakes string
}

func watchFolder(files fs.FS) *folderWatch {
	if files == nil {
		return nil
	}
	return &folderWatch{files: files, sinceScan: scanInterval}
}

func (w *folderWatch) changed(elapsed time.Duration) bool {
	w.sinceScan += elapsed
	if w.sinceScan < scanInterval {
		return false
	}
	sum := fnv.New64a()
	left := maxWatchedFiles
	w.describe(sum, ".", assetDepth, &left)
	before := w.seen
	w.seen = sum.Sum64()
	w.sinceScan = 0
	return w.seen != before
}

// describe passes over what editors and version control leave beside the files.
func (w *folderWatch) describe(to io.Writer, dir string, depth int, left *int) {
	entries, _ := fs.ReadDir(w.files, dir) // a folder that cannot be read is a change, and loading says why
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		*left--
		if *left < 0 || strings.ContainsAny(entry.Name()[:1], "._") {
			continue
		}
		switch info, err := fs.Stat(w.files, name); {
		case err != nil:
		case info.IsDir() && depth > 1:
			w.describe(to, name, depth-1, left)
		case slices.Contains([]string{".toml", ".json", ".png", ".wav", ".mp3", ".ttf", ".otf"}, strings.ToLower(path.Ext(name))):
			fmt.Fprintln(to, name, info.Size(), info.ModTime().UnixNano())
		}
	}
}

func (t *trainingScreen) folderHint() string {
	switch {
	case t.takenOver || t.queue != nil:
		return ""
	case t.folder == nil:
		return "Start the game with --assets DIR, and training reloads the fighters as you edit them."
	}
	return "Edit the files in the assets folder, and they are reloaded as you save."
}

// reload puts edited files into use, in the rest of the game too. If they have a mistake, nothing changes.
func (t *trainingScreen) reload(g *Game) {
	if t.folder == nil {
		return
	}
	first := t.folder.seen == 0
	if !t.folder.changed(g.elapsed) {
		return
	}
	content, dataErr := roster.Load(t.folder.files)
	library, artErr := g.config.Art.Reload(t.folder.files)
	old, data := t.duel.Data, t.duel.Data
	if dataErr == nil {
		data, dataErr = content.Match(old.Fighters[0].Name, old.Fighters[1].Name, old.Stage.Name)
	}
	if err := errors.Join(dataErr, artErr); err != nil {
		t.folder.mistakes = err.Error()
		g.config.Log("training: not reloaded: " + t.folder.mistakes)
		return
	}
	t.folder.mistakes = ""
	g.config.Roster = content
	g.config.Art = library
	g.renderer = scene.NewRenderer(library)
	for side, fighter := range data.Fighters {
		g.setup.fighters[side] = slices.Index(content.Fighters(), fighter.Name)
	}
	g.setup.stage = slices.Index(content.Stages(), data.Stage.Name)
	// An edit to the art alone leaves the fight on its very frame, so that a pose can be worked on.
	if !slices.Equal(data.Parts(), old.Parts()) {
		t.alertOnError(g, t.session.SetData(data))
	}
	t.showDuel(g, t.labels.Names)
	if !first {
		t.showToast(g, "Reloaded")
	}
}
