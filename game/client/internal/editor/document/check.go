package document

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/combo"
	"github.com/backstep/backstep/game/roster"
)

// Problems returns what check would refuse, each with its file and line.
func (d *Document) Problems() []string {
	return slices.Concat(d.dataProblems, d.artProblems, d.comboProblems)
}

// Loads reports whether Match is made from the files as they are now.
func (d *Document) Loads() bool { return len(d.dataProblems) == 0 }

func (d *Document) checkAll() {
	d.check(d.moves)
	d.useArt(d.Art.Reload(d.edited()))
}

// check finds all that a change to one file can have broken.
func (d *Document) check(changed *file) {
	if changed == d.looks {
		d.checkQuickly(changed)
		return
	}
	files := d.edited()
	d.comboProblems = nil
	if content := d.loadData(files); content != nil {
		if _, problems := combo.Check(files, content); len(problems) > 0 {
			d.comboProblems = d.locate(&roster.InvalidError{Problems: problems})
		}
	}
}

// checkQuickly leaves out the other fighters and the combos, so that a drag keeps up with the mouse in a game of any size.
func (d *Document) checkQuickly(changed *file) {
	files := d.edited()
	switch {
	case changed != d.looks:
		files.only = path.Dir(d.moves.name)
		d.loadData(files)
	case len(d.artProblems) > 0: // which may be in another file
		d.useArt(d.Art.Reload(files))
	default:
		files.hold(d.looks)
		d.useArt(d.Art.ReloadFighter(files, d.fighter, d.looks.name))
	}
}

func (d *Document) loadData(files editedFS) *roster.Roster {
	content, err := roster.Load(files)
	var match *roster.Match
	if err == nil {
		match, err = content.Match(d.fighter, d.fighter, content.Stages()[0])
	}
	if err == nil && len(match.Fighters[0].Moves) == 0 {
		match, err = nil, fmt.Errorf("%s: there are no moves to edit; add one", d.moves.name)
	}
	d.Match, d.dataProblems = cmp.Or(match, d.Match), d.locate(err)
	return content
}

func (d *Document) useArt(library *art.Library, err error) {
	d.Art, d.artProblems = cmp.Or(library, d.Art), d.locate(err)
}

// locate returns the lines of an error, with paths that the user can open.
func (d *Document) locate(err error) (lines []string) {
	if err == nil {
		return nil
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		if name, rest, found := strings.Cut(line, ":"); found && !strings.Contains(name, " ") {
			line = d.stack.Locate(name) + ":" + rest
		}
		lines = append(lines, line)
	}
	return lines
}
