// Package pad reads and writes pad files: a controller's input as text.
//
// Each line is a run: a number of frames, then the stick in numpad notation as seen on screen (5 is
// neutral, 6 is right) and any of the game's buttons, such as LM or LP+LK. A # starts a comment.
//
//	12 5
//	3 2
//	3 3
//	2 6L  # a fireball
//
// It is exported for the commands' sake, and its Go names are not promised to later releases.
package pad

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/textfile"
)

// Limits of a pad file.
const (
	maxFileBytes = 16 << 20
	maxRunFrames = 10_000_000
)

// facingRight makes numpad notation mean the directions on screen.
const facingRight = 1

// Run is an input held for some frames.
type Run struct {
	Frames int
	Input  fight.Input
}

// Script is a sequence of inputs.
type Script []Run

// Load reads a pad file of up to 16 MiB, for a game's buttons. An error names the file and line.
func Load(path string, system *roster.System) (Script, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a pad file may hold at most 16 MiB", path)
	}
	return Parse(path, data, system)
}

// Parse reads the bytes of a pad file for a game's buttons. The name is for errors.
func Parse(name string, data []byte, system *roster.System) (Script, error) {
	var script Script
	number := 0
	for line := range strings.Lines(textfile.Decode(data)) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if strings.TrimSpace(line) == "" {
			continue
		}
		run, err := ParseRun(line, system)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		script = append(script, run)
	}
	return script, nil
}

// ParseRun reads one line that has no comment.
func ParseRun(line string, system *roster.System) (Run, error) {
	words := append(strings.Fields(line), "")
	frames, err := strconv.Atoi(words[0])
	if err != nil || frames < 1 || frames > maxRunFrames {
		return Run{}, fmt.Errorf("%.20q is not a number of frames from 1 to %d; a line reads like \"3 6L\"", words[0], maxRunFrames)
	}
	held := strings.ToUpper(strings.Join(words[1:], ""))
	if held == "" || held[0] < '1' || held[0] > '9' {
		return Run{}, errors.New(`the frames must be followed by the stick, 1 to 9 (5 is neutral), as in "3 5L"`)
	}
	buttons, ok := system.ParseButtons(held[1:])
	if !ok {
		return Run{}, unknownButton(held[1:], system.ButtonNames())
	}
	return Run{Frames: frames, Input: fight.NewInput(roster.Direction(held[0]-'0'), buttons, facingRight)}, nil
}

// unknownButton names the first character of text that belongs to no button.
func unknownButton(text string, names []string) error {
	for before := ""; before != text; {
		before = text
		for _, name := range names {
			text = strings.TrimPrefix(strings.TrimPrefix(text, name+"+"), name)
		}
	}
	letter, _ := utf8.DecodeRuneInString(text + "+")
	last := len(names) - 1
	list := strings.TrimPrefix(strings.Join(names[:last], ", ")+" and "+names[last], " and ")
	return fmt.Errorf("%q is not a button; after the stick's one digit come any of %s", letter, list)
}

// Append adds one frame.
func (s Script) Append(input fight.Input) Script {
	if last := len(s) - 1; last >= 0 && s[last].Input == input && s[last].Frames < maxRunFrames {
		s[last].Frames++
		return s
	}
	return append(s, Run{Frames: 1, Input: input})
}

// Text is the script as a pad file for a game's buttons. Opposite directions cancel, as they do in a fight.
func (s Script) Text(system *roster.System) string {
	var text strings.Builder
	for _, run := range s {
		fmt.Fprintf(&text, "%d %d%s\n", run.Frames, run.Input.Direction(facingRight), system.FormatButtons(run.Input.Buttons()))
	}
	return text.String()
}

// Reader returns a controller that gives the next frame on each call, and is neutral after the last.
func (s Script) Reader() func() fight.Input {
	used := 0
	return func() fight.Input {
		for len(s) > 0 && used >= s[0].Frames {
			s = s[1:]
			used = 0
		}
		if len(s) == 0 {
			return 0
		}
		used++
		return s[0].Input
	}
}
