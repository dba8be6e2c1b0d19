package determinism

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Finding is one place that can desync.
type Finding struct {
	// File is relative to the working directory, if it lies below that.
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message)
}

// Check analyses the packages that match the patterns under those build tags, and the code that they
// use in their module. It returns the findings in order of file and line, and the number of matches.
func Check(ctx context.Context, tags string, patterns []string) ([]Finding, int, error) {
	p, named, err := load(ctx, tags, patterns)
	if err != nil {
		return nil, 0, err
	}
	findings := []Finding{}
	p.check(func(found analysis.Diagnostic) {
		at := p.fset.Position(found.Pos)
		findings = append(findings, Finding{shorten(at.Filename), at.Line, at.Column, found.Category, found.Message})
	})
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Rule, b.Rule))
	})
	return findings, named, nil
}

func shorten(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(short) {
			return short
		}
	}
	return path
}
