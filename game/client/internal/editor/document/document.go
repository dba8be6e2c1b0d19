// Package document is the editor's model: one fighter's files, the changes made to them, their history, and what
// check would say of them. It needs no display.
package document

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/editor/tomledit"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/roster"
)

const maxUndo = 500

// Document is a fighter who is being edited.
type Document struct {
	// Match and Art are from the last version of the files that loaded. The fighter is on both sides. Saved is
	// the match as it was last saved.
	Match, Saved *roster.Match
	Art          *art.Library

	stack   pack.Stack
	fighter string
	// files has moves, body and looks, and then the mechanics.
	files              []*file
	moves, body, looks *file
	undo, redo         []step
	// pending is the change that is being previewed, if it has a file.
	pending                                  step
	dataProblems, artProblems, comboProblems []string
}

// step is one change in the history.
type step struct {
	name          string
	file          *file
	before, after *tomledit.File
}

// Open reads a fighter, whose moves must be in a folder on disk. The content must load.
func Open(stack pack.Stack, fighter string) (*Document, error) {
	content, err := stack.Roster()
	if err != nil {
		return nil, err
	}
	match, err := content.Match(fighter, fighter, content.Stages()[0])
	if err != nil {
		return nil, err
	}
	d := &Document{stack: stack, fighter: match.Fighters[0].Name, Match: match, Saved: match, Art: new(art.Library)}
	if err := d.openFiles(); err != nil {
		return nil, err
	}
	if d.checkAll(); len(d.dataProblems)+len(d.artProblems) > 0 {
		return nil, errors.New(strings.Join(d.Problems(), "\n"))
	}
	return d, nil
}

func (d *Document) openFiles() error {
	files := d.stack.FS()
	folder := datafile.Find(files, datafile.Find(files, ".", "fighters"), d.fighter)
	names := []string{datafile.Find(files, folder, "moves.toml"), datafile.Find(files, folder, "fighter.toml"), datafile.Find(files, folder, "art.toml")}
	mechanics := datafile.Find(files, ".", "mechanics")
	entries, _ := fs.ReadDir(files, mechanics) // a game needs none
	system, _ := fs.ReadFile(files, datafile.Find(files, ".", "system.toml"))
	switchedOn := tomledit.Parse(system).Root.Find("mechanics")
	for _, entry := range entries {
		isThis := func(n *tomledit.Node) bool { return strings.EqualFold(n.Text()+".toml", entry.Name()) }
		if isThis(switchedOn) || slices.ContainsFunc(switchedOn.Items(), isThis) {
			names = append(names, path.Join(mechanics, entry.Name()))
		}
	}
	for _, name := range names {
		f := &file{name: name, path: d.stack.OnDisk(name)}
		stored, err := f.read(files)
		if err != nil {
			return err
		}
		f.saved, f.now = stored, stored
		d.files = append(d.files, f)
	}
	d.moves, d.body, d.looks = d.files[0], d.files[1], d.files[2]
	if d.moves.path == "" {
		return d.moves.readOnly()
	}
	return nil
}

// Fighter returns the fighter's data.
func (d *Document) Fighter() *roster.Fighter { return d.Match.Fighters[0] }

// Preview shows some edits of one file in place of those of the last Preview, until Commit or Cancel.
func (d *Document) Preview(edits []Edit) error {
	if len(edits) == 0 {
		d.Cancel()
		return nil
	}
	f := edits[0].file
	if f.path == "" {
		return f.readOnly()
	}
	if d.pending.file != f {
		d.Cancel()
		d.pending = step{file: f, before: f.now}
	}
	version := orBlank(d.pending.before)
	for _, edit := range edits {
		var err error
		if version, err = edit.set(version, edit.Literal); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
	}
	if !f.now.Equal(version) {
		f.now = version
		d.checkQuickly(f)
	}
	return nil
}

// Cancel takes the preview back.
func (d *Document) Cancel() {
	if f := d.pending.file; f != nil {
		f.now = d.pending.before
		d.check(f)
	}
	d.pending = step{}
}

// Commit makes the preview one step of the history, and reports whether it changed anything.
func (d *Document) Commit(name string) bool {
	done := d.pending
	if done.file == nil || done.before.Equal(done.file.now) {
		d.Cancel()
		return false
	}
	d.pending = step{}
	done.name, done.after = name, done.file.now
	d.undo, d.redo = append(d.undo[max(len(d.undo)+1-maxUndo, 0):], done), nil
	d.check(done.file)
	return true
}

// Undo takes back the last step and returns its name, or "" if there is none.
func (d *Document) Undo() string { return d.reverse(&d.undo, &d.redo) }

// Redo is the opposite of Undo.
func (d *Document) Redo() string { return d.reverse(&d.redo, &d.undo) }

func (d *Document) reverse(from, to *[]step) string {
	d.Cancel()
	if len(*from) == 0 {
		return ""
	}
	last := (*from)[len(*from)-1]
	*from = (*from)[:len(*from)-1]
	*to = append(*to, step{last.name, last.file, last.after, last.before})
	last.file.now = last.before
	d.check(last.file)
	return last.name
}

// History returns how many steps can be undone and redone.
func (d *Document) History() (undo, redo int) { return len(d.undo), len(d.redo) }
