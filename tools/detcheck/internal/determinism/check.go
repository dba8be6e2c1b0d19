package determinism

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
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

// Check analyses the packages that match the patterns under those build tags. It returns the
// findings in order of file and line, and the number of packages.
func Check(ctx context.Context, tags string, patterns []string) ([]Finding, int, error) {
	loaded, err := load(ctx, tags, patterns)
	if err != nil {
		return nil, 0, err
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{NewAnalyzer()}, loaded, nil)
	if err != nil {
		return nil, 0, err
	}
	findings := []Finding{}
	for _, action := range graph.Roots {
		if action.Err != nil {
			return nil, 0, fmt.Errorf("%s: %w", action.Package.PkgPath, action.Err)
		}
		for _, found := range action.Diagnostics {
			at := action.Package.Fset.Position(found.Pos)
			findings = append(findings, Finding{shorten(at.Filename), at.Line, at.Column, found.Category, found.Message})
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Rule, b.Rule))
	})
	return findings, len(loaded), nil
}

func load(ctx context.Context, tags string, patterns []string) ([]*packages.Package, error) {
	config := &packages.Config{Context: ctx, Mode: packages.LoadSyntax}
	if tags != "" {
		config.BuildFlags = []string{"-tags=" + tags}
	}
	loaded, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("cannot list the packages: %s", oneLine(err))
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("no Go package matches %s", strings.Join(patterns, " "))
	}
	for pkg := range packages.Postorder(loaded) {
		if len(pkg.Errors) > 0 {
			return nil, fmt.Errorf("cannot check %s: %s", pkg.ID, oneLine(pkg.Errors[0]))
		}
	}
	return loaded, nil
}

func oneLine(err error) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(err.Error()), " "), "-: ") // "-" stands for no position
}

func shorten(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(short) {
			return short
		}
	}
	return path
}
