package roster

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/internal/datafile"
)

// newestFormat is the highest that a file may declare. Data of format N is played by rules version N.
const newestFormat = 2

// source is what a part was read from.
type source struct {
	// texts has the canonical text of each file: what is hashed, and what replays carry.
	texts []string
	// format is the highest that any of the files declares.
	format int
}

func (s source) hash() [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.Join(s.texts, fileSeparator)))
}

func (s source) join(other source) source {
	return source{slices.Concat(s.texts, other.texts), max(s.format, other.format)}
}

// file is a data file's bytes. Its name is empty if it could not be read, which was reported.
type file struct {
	name string
	data []byte
}

// builder turns files into parts. A folder and a replay both go through it, so that both get the
// same checks. What it returns may be used only if nothing was reported.
type builder struct {
	report datafile.Report
	system *System
	// systemValid is set when system has no mistakes, so that other files can be measured against it.
	systemValid bool
	// namesLost is set if the constants or a mechanic could not be read, so that what they declare is unknown.
	namesLost bool
	// mechanics are the top tables of the mechanic files, which are read again for each fighter.
	mechanics []*datafile.Table
}

func (b *builder) fail(name, format string, args ...any) {
	b.report.Add(datafile.Problem{File: name, Message: fmt.Sprintf(format, args...)})
}

// document is a file that is being read. Its Table is nil if it could not be parsed, which was reported.
type document struct {
	*datafile.Table
	name   string
	format int
}

// unreadable reports a file that is missing, is not TOML, or is empty.
func (d document) unreadable() bool { return d.Table == nil || len(d.Keys()) == 0 }

func (b *builder) open(f file) document {
	if f.name == "" || b.report.Full() {
		return document{}
	}
	if len(f.data) > maxFileBytes {
		b.fail(f.name, "the file is larger than %d KiB; shorten it", maxFileBytes>>10)
		return document{}
	}
	t := datafile.Parse(&b.report, f.name, f.data)
	if t == nil {
		return document{}
	}
	format := t.ReadFormat(newestFormat)
	if format == 0 {
		return document{}
	}
	return document{t, f.name, format}
}

// finish reports the keys that nothing has read.
func (b *builder) finish(d document) source {
	if d.Table == nil {
		return source{}
	}
	text := d.Finish()
	if len(text) > maxFileBytes {
		b.fail(d.name, "with every like filled in, the file is larger than %d KiB; shorten it", maxFileBytes>>10)
	}
	return source{[]string{text}, d.format}
}

// buildSystem reads the constants, and the mechanics that they switch on.
func (b *builder) buildSystem(f file, mechanic func(name string) file) {
	b.system = &System{Buttons: DefaultButtons()}
	d := b.open(f)
	if d.Table != nil {
		b.system = readSystem(d.Table)
	}
	b.namesLost = d.unreadable()
	b.system.source = b.finish(d)
	if len(b.report.Problems()) > 0 {
		b.system.Combat.MaxMeter = maxPoints
	}
	b.buildMechanics(f.name, mechanic)
	b.systemValid = len(b.report.Problems()) == 0
}

// buildMechanics reads the mechanics for a fighter who has nothing else. That keeps them from
// depending on any fighter, and gives their canonical texts.
func (b *builder) buildMechanics(systemName string, mechanic func(name string) file) {
	var documents []document
	for _, name := range b.system.mechanics {
		d := b.open(mechanic(name))
		b.namesLost = b.namesLost || d.unreadable()
		if d.Table != nil && !d.Since(2) {
			d.Failf(datafile.FormatKey, "a mechanic needs format = 2")
		} else if d.Table != nil {
			documents, b.mechanics = append(documents, d), append(b.mechanics, d.Table)
		}
	}
	if b.namesLost {
		return
	}
	readParts(&Fighter{Stances: []string{firstStance}}, b.system, b.mechanics, nil, nil)
	var all source
	for _, d := range documents {
		all = all.join(b.finish(d))
	}
	if len(strings.Join(all.texts, "")) > maxFileBytes {
		b.fail(systemName, "the mechanics have more than %d KiB between them; switch some off", maxFileBytes>>10)
	}
	b.system.source = b.system.source.join(all)
}

func (b *builder) buildStage(name string, f file) *Stage {
	d := b.open(f)
	if d.Table == nil {
		return &Stage{Name: name}
	}
	before := len(b.report.Problems())
	stage := readStage(d.Table, name)
	if b.systemValid && len(b.report.Problems()) == before && d.Has("start") {
		stage.checkFit(d.Table, b.system.Arena)
	}
	stage.source = b.finish(d)
	return stage
}

func (b *builder) buildFighter(name string, bodyFile, movesFile file) *Fighter {
	fighter := &Fighter{Name: name, Stances: []string{firstStance}}
	body, moves := b.open(bodyFile), b.open(movesFile)
	// In format 2 each file uses the names of the others, so without one of them, good lines would be reported.
	if max(body.format, moves.format) >= 2 && (b.namesLost || body.unreadable() || moves.unreadable()) {
		return fighter
	}
	if body.Table != nil {
		fighter = readFighter(body.Table, name)
	}
	// The mechanics' own mistakes have been reported, and would only be worded differently for each fighter.
	report := &b.report
	if !b.systemValid {
		report = &datafile.Report{}
	}
	var mechanics []*datafile.Table
	for _, t := range b.mechanics {
		mechanics = append(mechanics, t.Again(report))
	}
	reader := readParts(fighter, b.system, mechanics, body.Table, moves.Table)
	if body.Table != nil {
		reader.warnOfUnused(body.Table)
	}
	fighter.source = b.finish(body).join(b.finish(moves))
	return fighter
}
