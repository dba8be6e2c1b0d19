package roster

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/internal/datafile"
)

// Match is the gameplay data of one match.
type Match struct {
	System   *System
	Stage    *Stage
	Fighters [2]*Fighter
}

// An encoded match is text: the line "backstep-match 1 FIGHTER1 FIGHTER2 STAGE", then the
// canonical TOML of the constants, each mechanic that they name, the stage, and each different
// fighter's two files, each after a line "---". Defaults are left out, so a later release that adds a key reads it unchanged.
const (
	matchMagic    = "backstep-match"
	matchVersion  = "1"
	fileSeparator = "---\n"

	// maxEncodedBytes bounds the result of Match.Encode.
	maxEncodedBytes = 7*maxFileBytes + 1024
)

func (m *Match) distinctFighters() []*Fighter {
	if m.Fighters[0].Name == m.Fighters[1].Name {
		return m.Fighters[:1]
	}
	return m.Fighters[:]
}

// Parts returns the hashes of the constants, the stage and each different fighter, in that order.
func (m *Match) Parts() []Part {
	used := Roster{system: m.System, stages: []*Stage{m.Stage}, fighters: m.distinctFighters()}
	return used.Parts()
}

// Encode returns the data as bytes for DecodeMatch. Equal data gives equal bytes.
func (m *Match) Encode() []byte {
	header := strings.Join([]string{matchMagic, matchVersion, m.Fighters[0].Name, m.Fighters[1].Name, m.Stage.Name}, " ")
	return []byte(header + "\n" + fileSeparator + strings.Join(m.source().texts, fileSeparator))
}

func (m *Match) source() source {
	all := m.System.source.join(m.Stage.source)
	for _, fighter := range m.distinctFighters() {
		all = all.join(fighter.source)
	}
	return all
}

// Rules is the version of the rules that plays this data: the highest format among its files. So
// the data of an earlier release plays as it did there, in every later one.
func (m *Match) Rules() int {
	return max(m.System.source.format, m.Stage.source.format, m.Fighters[0].source.format, m.Fighters[1].source.format, 1)
}

// NewestRules is the highest version that Match.Rules can give in this release.
func NewestRules() int { return newestFormat }

// DecodeMatch reads what Encode wrote in this release or an earlier one. The bytes may come from
// anyone: they get the same checks and limits as an assets folder.
func DecodeMatch(data []byte) (*Match, error) {
	if len(data) > maxEncodedBytes {
		return nil, fmt.Errorf("the match data is %d bytes long; the most is %d", len(data), maxEncodedBytes)
	}
	const mostTexts = 7 + maxMechanics
	texts := strings.SplitN(string(data), "\n"+fileSeparator, mostTexts)
	fighters, stage, err := decodeHeader(texts[0])
	if err != nil {
		return nil, err
	}
	wrongCount := errors.New("the match data is damaged: it has the wrong number of files")
	if len(texts) < 3+2*len(fighters) {
		return nil, wrongCount
	}
	used := 1
	next := func(name ...string) file {
		if used++; used > len(texts) {
			return file{}
		}
		return file{path.Join(name...), []byte(texts[used-1])}
	}
	var b builder
	b.buildSystem(next(systemFile), func(name string) file { return next(mechanicsFolder, name+".toml") })
	if b.systemValid && len(texts)-used != 1+2*len(fighters) {
		return nil, wrongCount
	}
	m := &Match{System: b.system, Stage: b.buildStage(stage, next("stages", stage, stageFile))}
	for side, name := range fighters {
		m.Fighters[side] = b.buildFighter(name, next("fighters", name, fighterFile), next("fighters", name, movesFile))
	}
	if len(fighters) == 1 {
		m.Fighters[1] = m.Fighters[0]
	}
	if err := errorOf(&b.report); err != nil {
		return nil, fmt.Errorf("the match data is damaged, or from a newer release: %w", err)
	}
	return m, nil
}

// decodeHeader returns the different fighters and the stage.
func decodeHeader(header string) (fighters []string, stage string, err error) {
	words := strings.SplitN(header, " ", 5)
	switch {
	case len(words) < 2 || words[0] != matchMagic:
		return nil, "", errors.New("this is not match data")
	case words[1] != matchVersion:
		return nil, "", fmt.Errorf("the match data has version %s, and this release reads %s; update Backstep",
			datafile.Quote(words[1]), matchVersion)
	case len(words) != 5 || !validName(words[2]) || !validName(words[3]) || !validName(words[4]):
		return nil, "", errors.New("the match data is damaged: it does not name two fighters and a stage")
	}
	return slices.Compact(words[2:4]), words[4], nil
}
