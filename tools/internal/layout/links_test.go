package layout_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// prose returns a page without its blocks of code, in which brackets are no link and # no heading.
func prose(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(string(text), "")
}

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, path string) (names []string) {
	t.Helper()
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(prose(t, path), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkInTheDocsResolves(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	link, checked := regexp.MustCompile(`\]\(([^):\s]+)\)`), 0
	for _, page := range append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "CONTRIBUTING.md")) {
		for _, found := range link.FindAllStringSubmatch(prose(t, page), -1) {
			checked++
			name, anchor, _ := strings.Cut(found[1], "#")
			target := page
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
			}
			if _, err := os.Stat(target); assert.NoError(t, err, "in %s", page) && anchor != "" {
				assert.Contains(t, anchors(t, target), anchor, "%s links to %s", page, found[1])
			}
		}
	}
	assert.Greater(t, checked, 50)
}

func TestEveryTestThatTheDocsNameExists(t *testing.T) {
	tests, declaration := map[string]bool{}, regexp.MustCompile(`func (Test\w+)\(`)
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, found := range declaration.FindAllSubmatch(source, -1) {
			tests[string(found[1])] = true
		}
		return err
	}))
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	checked := 0
	for _, page := range pages {
		for _, name := range regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(prose(t, page), -1) {
			checked++
			assert.True(t, tests[name], "%s names %s", page, name)
		}
	}
	assert.Greater(t, checked, 30)
}
