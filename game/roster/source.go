package roster

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/backstep/backstep/game/roster/internal/sheet"
)

const formatKey = "format"

// source is the canonical text of each file of a part: what is hashed, and what replays carry.
type source []string

func (s source) hash() [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.Join(s, fileSeparator)))
}

// file is a data file's bytes. Its name is empty if it could not be read, which was reported.
type file struct {
	name string
	data []byte
}

// builder turns files into parts. A folder and a replay both go through it, so that both get the
// same checks. What it returns may be used only if nothing was reported.
type builder struct {
	report sheet.Report
	system *System
	// sound is set when system has no mistakes, so that other files can be measured against it.
	sound bool
}

func (b *builder) fail(name, format string, args ...any) {
	b.report.Add(sheet.Problem{File: name, Message: fmt.Sprintf(format, args...)})
}

// read parses a file, passes its top table to use, and returns its canonical text.
func (b *builder) read(f file, use func(*sheet.Table)) string {
	if f.name == "" || b.report.Full() {
		return ""
	}
	if len(f.data) > maxFileBytes {
		b.fail(f.name, "the file is larger than %d KiB; shorten it", maxFileBytes>>10)
		return ""
	}
	t := sheet.Parse(&b.report, f.name, f.data)
	if t == nil {
		return ""
	}
	if !t.Has(formatKey) {
		t.Failf(formatKey, "format is missing; begin the file with format = %d", formatVersion)
	}
	if version := t.Override(formatKey, formatVersion, between(1, 1<<20)); version != formatVersion {
		t.Failf(formatKey, "this release reads format %d only; update Backstep, or set format = %[1]d", formatVersion)
		return ""
	}
	use(t)
	text := t.Finish()
	if len(text) > maxFileBytes {
		b.fail(f.name, "with every like filled in, the file is larger than %d KiB; shorten it", maxFileBytes>>10)
	}
	return text
}

func (b *builder) buildSystem(f file) {
	b.system = &System{}
	text := b.read(f, func(t *sheet.Table) { b.system = readSystem(t) })
	b.system.source = source{text}
	if b.sound = len(b.report.Problems()) == 0; !b.sound {
		b.system.Combat.MaxMeter = maxPoints
	}
}

func (b *builder) buildStage(name string, f file) *Stage {
	stage := &Stage{Name: name}
	text := b.read(f, func(t *sheet.Table) {
		before := len(b.report.Problems())
		stage = readStage(t, name)
		if b.sound && len(b.report.Problems()) == before && t.Has("start") {
			stage.checkFit(t, b.system.Arena)
		}
	})
	stage.source = source{text}
	return stage
}

func (b *builder) buildFighter(name string, body, moves file) *Fighter {
	fighter := &Fighter{Name: name, Stances: []string{firstStance}}
	bodyText := b.read(body, func(t *sheet.Table) { fighter = readFighter(t, name) })
	movesText := b.read(moves, func(t *sheet.Table) { fighter.readMoves(t, b.system) })
	fighter.source = source{bodyText, movesText}
	return fighter
}
