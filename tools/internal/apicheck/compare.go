package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// comparer runs apidiff and the go command.
type comparer struct {
	ctx     context.Context
	apidiff string
	env     []string
}

// newComparer builds the apidiff that the checkout pins, unless it is in the build cache.
func newComparer(ctx context.Context, checkout string) (comparer, error) {
	c := comparer{ctx: ctx, env: append(os.Environ(), "GOWORK=off")}
	flags, err := c.run(checkout, "go", "env", "GOFLAGS")
	if err != nil {
		return c, err
	}
	// A release is in a new folder each time, and without -trimpath that would miss the build cache.
	c.env = append(c.env, "GOFLAGS="+flags+" -trimpath")
	c.apidiff, err = c.run(checkout, "go", "tool", "-n", "-modfile=.ci/apidiff/go.mod", "apidiff")
	return c, err
}

func (c comparer) run(dir, program string, args ...string) (string, error) {
	command := exec.CommandContext(c.ctx, program, args...)
	var stderr strings.Builder
	command.Dir = dir
	command.Env = c.env
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// promisedPackages maps the folder of each promised package in a module to its import path.
func (c comparer) promisedPackages(module string) (map[string]string, error) {
	const format = `{{if and .GoFiles (ne .Name "main")}}{{.Module.Path}} {{.ImportPath}}{{end}}`
	list, err := c.run(module, "go", "list", "-find", "-f", format, "./...")
	if err != nil {
		return nil, err
	}
	packages := map[string]string{}
	for line := range strings.Lines(list) {
		modulePath, importPath, _ := strings.Cut(strings.TrimSpace(line), " ")
		folder := strings.TrimPrefix(importPath, modulePath+"/")
		if isPromisedPackage(folder) {
			packages[folder] = importPath
		}
	}
	return packages, nil
}

// incompatibleChanges lists what breaks the promised API between two folders, each a version of the module.
// It compares one package at a time: apidiff's report on a whole module names the package that declares a
// changed method, which need not be the promised package that exposes it.
func (c comparer) incompatibleChanges(oldModule, newModule string) ([]string, error) {
	oldPackages, err := c.promisedPackages(oldModule)
	if err != nil {
		return nil, err
	}
	newPackages, err := c.promisedPackages(newModule)
	if err != nil {
		return nil, err
	}
	var changes []string
	for _, folder := range slices.Sorted(maps.Keys(oldPackages)) {
		if newPackages[folder] != oldPackages[folder] {
			changes = append(changes, folder+": package removed")
			continue
		}
		report, err := c.comparePackage(oldModule, newModule, oldPackages[folder])
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(report) {
			message := strings.TrimPrefix(strings.TrimSpace(line), "- ")
			if isPromisedChange(folder, message) {
				changes = append(changes, folder+": "+message)
			}
		}
	}
	return changes, nil
}

// comparePackage returns apidiff's report, which has a line for each incompatible change.
func (c comparer) comparePackage(oldModule, newModule, importPath string) (string, error) {
	oldAPI := filepath.Join(oldModule, "api.export")
	if _, err := c.run(oldModule, c.apidiff, "-w", oldAPI, importPath); err != nil {
		return "", err
	}
	return c.run(newModule, c.apidiff, "-incompatible", oldAPI, importPath)
}
