package roster

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/roster/internal/datafile"
)

const (
	formatKey = "format"
	// newestFormat is the highest that a file may declare. Data of format N is played by rules version N.
	newestFormat = 1
)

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
}

func (b *builder) fail(name, format string, args ...any) {
	b.report.Add(datafile.Problem{File: name, Message: fmt.Sprintf(format, args...)})
}

// read parses a file, and passes its top table to use.
func (b *builder) read(f file, use func(*datafile.Table)) source {
	if f.name == "" || b.report.Full() {
		return source{}
	}
	if len(f.data) > maxFileBytes {
		b.fail(f.name, "the file is larger than %d KiB; shorten it", maxFileBytes>>10)
		return source{}
	}
	t := datafile.Parse(&b.report, f.name, f.data)
	if t == nil {
		return source{}
	}
	if !t.Has(formatKey) {
		t.Failf(formatKey, "format is missing; begin the file with format = %d", newestFormat)
	}
	format := t.Override(formatKey, 1, between(1, 1<<20))
	if format > newestFormat {
		t.Failf(formatKey, "this release reads up to format %d; update Backstep, or set format = %[1]d", newestFormat)
		return source{}
	}
	use(t)
	text := t.Finish()
	if len(text) > maxFileBytes {
		b.fail(f.name, "with every like filled in, the file is larger than %d KiB; shorten it", maxFileBytes>>10)
	}
	return source{[]string{text}, int(format)}
}

func (b *builder) buildSystem(f file) {
	b.system = &System{}
	read := b.read(f, func(t *datafile.Table) { b.system = readSystem(t) })
	b.system.source = read
	b.systemValid = len(b.report.Problems()) == 0
	if !b.systemValid {
		b.system.Combat.MaxMeter = maxPoints
	}
}

func (b *builder) buildStage(name string, f file) *Stage {
	stage := &Stage{Name: name}
	read := b.read(f, func(t *datafile.Table) {
		before := len(b.report.Problems())
		stage = readStage(t, name)
		if b.systemValid && len(b.report.Problems()) == before && t.Has("start") {
			stage.checkFit(t, b.system.Arena)
		}
	})
	stage.source = read
	return stage
}

func (b *builder) buildFighter(name string, body, moves file) *Fighter {
	fighter := &Fighter{Name: name, Stances: []string{firstStance}}
	bodySource := b.read(body, func(t *datafile.Table) { fighter = readFighter(t, name) })
	movesSource := b.read(moves, func(t *datafile.Table) { fighter.readMoves(t, b.system) })
	fighter.source = bodySource.join(movesSource)
	return fighter
}
