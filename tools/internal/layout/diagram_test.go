package layout_test

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// diagram maps each package in it to those that it has an arrow to.
type diagram map[string][]string

func (d diagram) reaches(from, to string) bool {
	return slices.ContainsFunc(d[from], func(next string) bool { return next == to || d.reaches(next, to) })
}

// parseDiagram reads a flowchart whose names are relative to the folder in its comment, if it has one.
func parseDiagram(text string) (d diagram, folder string) {
	d = diagram{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if words[0] == "%%" {
			folder = words[1]
			continue
		}
		from, to := path.Join(folder, words[0]), path.Join(folder, words[len(words)-1])
		if _, known := d[to]; !known {
			d[to] = nil
		}
		if from != to {
			d[from] = append(d[from], to)
		}
	}
	return d, folder
}

func TestTheArchitecturesDiagramsMatchTheImports(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs/architecture.md"))
	require.NoError(t, err)
	charts := regexp.MustCompile("flowchart TD\r?\n([^`]*)").FindAllStringSubmatch(string(page), -1)
	require.Len(t, charts, 3)
	imports := listPackages(t, ".Imports")
	// These are a few lines of plumbing, or only for measuring and testing.
	undrawn := []string{"netplay/internal/hop", "netplay/internal/neterr", "relay/internal/bareforwarder", "relay/internal/adversary"}
	for _, chart := range charts {
		drawn, folder := parseDiagram(chart[1])
		for name, imported := range imports {
			arrows, isDrawn := drawn[name]
			assert.False(t, !isDrawn && path.Dir(name) == folder && !slices.Contains(undrawn, name), "%s is not drawn", name)
			assert.Subset(t, imported, arrows, "the arrows from %s", name)
			for _, other := range imported {
				if _, both := drawn[other]; both && isDrawn {
					assert.True(t, drawn.reaches(name, other), "no arrows lead from %s to %s", name, other)
				}
			}
		}
		for name := range drawn {
			assert.Contains(t, imports, name)
		}
	}
}
