package main

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// checkout is the source of a release.
type checkout struct {
	ctx  context.Context
	root string

	// Both are read from the first program built, so names agree with what --version prints.
	version string
	date    time.Time
}

// goCommand runs the go command for a platform, free of the builder's own settings. Empty values
// would not do, since they give way to those of go env -w.
func (c *checkout) goCommand(system, processor string, args ...string) (string, error) {
	command := exec.CommandContext(c.ctx, "go", args...)
	command.Dir = c.root
	command.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off", "GOFLAGS=-mod=readonly")
	var complaints bytes.Buffer
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaints)
	}
	return string(out), nil
}

// archive builds a target, using an empty folder on the way.
func (c *checkout) archive(target, scratch string) (file, error) {
	system, processor, _ := strings.Cut(target, "-")
	programs := []string{"./tools/backstep", "./tools/backstep-relay"}
	build := append([]string{"build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", scratch + string(filepath.Separator)}, programs...)
	if _, err := c.goCommand(system, processor, build...); err != nil {
		return file{}, err
	}
	files, err := readAll(scratch)
	if err != nil {
		return file{}, err
	}
	for i := range files {
		files[i].program = true
		if err := c.noteVersion(files[i].data); err != nil {
			return file{}, err
		}
	}
	papers, err := c.papers(system, processor, programs)
	if err != nil {
		return file{}, err
	}
	pack := packTar
	if system == "windows" {
		pack = packZip
	}
	return pack("backstep-"+c.version+"-"+target, append(files, papers...), c.date)
}

func readAll(folder string) ([]file, error) {
	entries, err := os.ReadDir(folder)
	files := make([]file, len(entries))
	for i := 0; err == nil && i < len(entries); i++ {
		files[i].name = entries[i].Name()
		files[i].data, err = os.ReadFile(filepath.Join(folder, files[i].name))
	}
	return files, err
}

// noteVersion reads what the go command stamped a program with: the commit's tag, or else its date
// and hash.
func (c *checkout) noteVersion(program []byte) error {
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return err
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			c.date, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	switch {
	case err != nil || c.date.IsZero():
		return errors.New("the programs have no version; build from a git clone with at least one commit")
	case c.version != "" && c.version != info.Main.Version:
		return fmt.Errorf("the checkout changed from %s to %s during the build; run it again", c.version, info.Main.Version)
	}
	c.version = info.Main.Version
	return nil
}

// papers are what goes with the programs: our README and licence, and those licences of what they
// link that ask to be passed on.
func (c *checkout) papers(system, processor string, programs []string) ([]file, error) {
	var files []file
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(filepath.Join(c.root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	list, err := c.goCommand(system, processor, append([]string{"list", "-deps", "-f", format}, programs...)...)
	if err != nil {
		return nil, err
	}
	goRoot, err := c.goCommand(system, processor, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	folders := map[string]string{"Go": strings.TrimSpace(goRoot)}
	for line := range strings.Lines(list) {
		if module, folder, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			folders[module] = folder
		}
	}
	others, err := gatherLicences(folders)
	return append(files, file{name: "THIRD-PARTY-LICENSES.txt", data: others}), err
}

func gatherLicences(folders map[string]string) ([]byte, error) {
	legal := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
	var text []byte
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(folders[module])
		entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return entry.IsDir() || !legal.MatchString(entry.Name()) })
		if err != nil || len(entries) == 0 {
			return nil, errors.Join(fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", module, folders[module]), err)
		}
		for _, entry := range entries {
			licence, err := os.ReadFile(filepath.Join(folders[module], entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s ====\n\n%s\n", module, entry.Name(), licence)
		}
	}
	return text, nil
}
