package modes

import (
	"io/fs"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/roster"
)

// newestFormat is that of all this package's files.
const newestFormat = 1

// Check returns how many lessons a game has, and the mistakes in the files of its lessons, arcade and versus
// options. Trials are combos, which package combo checks.
func Check(fsys fs.FS, content *roster.Roster) (lessons int, problems []roster.Problem) {
	passed, problems := Lessons(fsys, content)
	_, ofArcade := ReadArcade(fsys, content)
	_, ofVersus := ReadVersus(fsys, content.System())
	problems = append(append(problems, ofArcade...), ofVersus...)
	return len(passed), problems
}

func problemsOf(report *datafile.Report) (problems []roster.Problem) {
	for _, problem := range report.Problems() {
		problems = append(problems, roster.Problem(problem))
	}
	return problems
}

func openBuiltin(report *datafile.Report, name string) *datafile.Table {
	return datafile.OpenOptional(report, assets.FS(), newestFormat, name)
}

// readOwnOrBuiltin reads a game's file, or the built-in game's if that is missing or has a mistake.
func readOwnOrBuiltin[T any](fsys fs.FS, name string, read func(*datafile.Table) T) (T, []roster.Problem) {
	var report datafile.Report
	if file := datafile.OpenOptional(&report, fsys, newestFormat, name); file != nil {
		own := read(file)
		file.Finish()
		if len(report.Problems()) == 0 {
			return own, nil
		}
	}
	return read(openBuiltin(&datafile.Report{}, name)), problemsOf(&report)
}
