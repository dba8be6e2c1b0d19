// Package releases reads releases.txt, the list of releases, and extracts their source from git history.
package releases

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const listName = "releases.txt"

var linePattern = regexp.MustCompile(`^([0-9a-f]{7,40})\s+(\S+)$`)

// Release is one line of the list.
type Release struct {
	Commit string
	// Pack is the value of --pack that gives a later program this release's built-in content.
	Pack string

	root string
}

// List gives the releases, oldest first, of the repository whose top folder is root. There is at least one.
func List(root string) ([]Release, error) {
	path := filepath.Join(root, listName)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the list of releases: %w", err)
	}
	var all []Release
	for i, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		fields := linePattern.FindStringSubmatch(line)
		if fields == nil {
			return nil, fmt.Errorf("%s:%d: want a commit's hash and a pack's name, but found %q", path, i+1, line)
		}
		all = append(all, Release{Commit: fields[1], Pack: fields[2], root: root})
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s lists no release", path)
	}
	return all, nil
}

// Extract writes the release's source into dir, which it makes if need be. It overwrites no file.
func (r Release) Extract(ctx context.Context, dir string) error {
	// A user's own setting for line endings must not change the files, some of which are embedded.
	git := exec.CommandContext(ctx, "git", "-c", "core.autocrlf=false", "archive", "--format=zip", "-0", r.Commit)
	var stderr strings.Builder
	git.Dir = r.root
	git.Stderr = &stderr
	archive, err := git.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("release %s comes from git history, so install git: %w", r.Commit, err)
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fmt.Errorf("git cannot read release %s (%w: %s); work in a git clone, and if it is shallow run `git fetch --unshallow`",
			r.Commit, err, strings.TrimSpace(stderr.String()))
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		return fmt.Errorf("extract release %s: %w", r.Commit, err)
	}
	return nil
}
