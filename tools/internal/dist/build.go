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
	"runtime"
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

// platform is a GOOS and a GOARCH.
type platform struct{ system, processor string }

// run runs a program in the checkout, free of the builder's own Go settings. Empty values would not
// do, since they give way to those of go env -w.
func (c *checkout) run(target platform, program string, args ...string) (string, error) {
	command := exec.CommandContext(c.ctx, program, args...)
	command.Dir = c.root
	command.Env = append(os.Environ(), "GOOS="+target.system, "GOARCH="+target.processor, "CGO_ENABLED=0",
		"GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off", "GOFLAGS=-mod=readonly")
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), args[0], err, &stderr)
	}
	return string(out), nil
}

// archive builds a target, using a new folder on the way.
func (c *checkout) archive(name, scratch string) (file, error) {
	system, processor, _ := strings.Cut(name, "-")
	target := platform{system, processor}
	packages := []string{"./tools/backstep", "./tools/backstep-relay"}
	build := c.programs
	if name == web {
		target = platform{"js", "wasm"}
		packages = []string{"./tools/backstep-web"}
		build = c.site
	}
	files, err := build(target, packages, scratch)
	if err != nil {
		return file{}, err
	}
	legalFiles, err := c.legalFiles(target, packages)
	if err != nil {
		return file{}, err
	}
	if system == "linux" {
		deployment, err := c.deploymentFiles()
		if err != nil {
			return file{}, err
		}
		files = append(files, deployment...)
	}
	pack := packTar
	if system == "windows" {
		pack = packZip
	}
	return pack("backstep-"+c.version+"-"+name, append(files, legalFiles...), c.date)
}

func (c *checkout) programs(target platform, packages []string, folder string) ([]file, error) {
	flags := []string{"build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", folder + string(filepath.Separator)}
	if _, err := c.run(target, "go", append(flags, packages...)...); err != nil {
		return nil, err
	}
	files, err := readAll(folder)
	for i := 0; err == nil && i < len(files); i++ {
		files[i].program = true
		err = c.noteVersion(files[i].data)
	}
	return files, err
}

// site makes the browser build. Its package, built for this machine, is the program that does so.
func (c *checkout) site(target platform, packages []string, folder string) ([]file, error) {
	builder, err := c.programs(platform{runtime.GOOS, runtime.GOARCH}, packages, folder)
	if err != nil {
		return nil, err
	}
	out := filepath.Join(folder, "site")
	if _, err := c.run(target, filepath.Join(folder, builder[0].name), "--out", out); err != nil {
		return nil, err
	}
	return readAll(out)
}

// deploymentFiles are named one by one, so that an operator's .env beside them is never shipped.
func (c *checkout) deploymentFiles() (files []file, err error) {
	for _, name := range []string{"Dockerfile", "alerts.yml", "backstep-relay.service", "compose.yaml", "nginx.conf"} {
		data, err := os.ReadFile(filepath.Join(c.root, "tools", "backstep-relay", "deploy", name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: "deploy/" + name, data: data})
	}
	return files, nil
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

// legalFiles are what goes with the programs: our README and licence, and the licences of what they
// link, which ask to be passed on.
func (c *checkout) legalFiles(target platform, packages []string) ([]file, error) {
	var files []file
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(filepath.Join(c.root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	list, err := c.run(target, "go", append([]string{"list", "-deps", "-f", format}, packages...)...)
	if err != nil {
		return nil, err
	}
	goRoot, err := c.run(target, "go", "env", "GOROOT")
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
