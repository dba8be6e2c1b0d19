package crosstest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

const (
	// folderVariable marks a child process, and names the folder of the two files below.
	folderVariable = "BACKSTEP_CROSSTEST_FOLDER"
	traceFile      = "trace.json"
	answerFile     = "answer.json"
	// childTimeZone is one that few machines have, so that a step which reads the local time differs.
	childTimeZone = "Pacific/Chatham"
)

// askChild runs the present subtest on the platform. It returns the first state that differed there, or nil.
func askChild(t *testing.T, platform Platform, ours trace) (*state, error) {
	folder := t.TempDir()
	launcher, err := platform.launcher(t.Context())
	if err != nil {
		return nil, err
	}
	program := filepath.Join(folder, "test.exe") // Windows needs the extension
	if err := platform.buildTest(t.Context(), program); err != nil {
		return nil, err
	}
	if err := writeJSON(filepath.Join(folder, traceFile), ours); err != nil {
		return nil, err
	}
	launcher = append(launcher, program, "-test.run="+patternFor(t.Name()))
	child := exec.CommandContext(t.Context(), launcher[0], launcher[1:]...)
	child.Dir = packageDir
	if platform != Wasm { // which has only a few kilobytes for its environment
		child.Env = child.Environ()
	}
	child.Env = append(child.Env, folderVariable+"="+folder, "TZ="+childTimeZone)
	output, runErr := child.CombinedOutput()

	// The answer counts even if the child failed, as the test's other checks need not hold there.
	theirs, err := readJSON[*state](filepath.Join(folder, answerFile))
	switch {
	case err == nil:
		return theirs, nil
	case runErr != nil:
		return nil, fmt.Errorf("the test failed there: %w\n%s", runErr, bytes.TrimSpace(output))
	}
	return nil, errors.New("the test did not reach Compare there; look for a build constraint, a skip, or a subtest's name that varies")
}

func answerParent(folder string, game rollback.Game, config synctest.Config) error {
	theirs, err := readJSON[trace](filepath.Join(folder, traceFile))
	if err != nil {
		return err
	}
	differing, err := theirs.repeat(game, config)
	if err != nil {
		return err
	}
	return writeJSON(filepath.Join(folder, answerFile), differing)
}

// patternFor returns the -run pattern that selects just one subtest.
func patternFor(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

func writeJSON[T trace | *state](path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

func readJSON[T trace | *state](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
