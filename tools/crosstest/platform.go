package crosstest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

// Platform is a processor to compare with, named as in GOARCH.
type Platform string

const (
	// I386 has an int of 32 bits. It runs natively on Linux and Windows on amd64.
	I386 Platform = "386"
	// Wasm is what a browser runs. It needs Node.js.
	Wasm Platform = "wasm"
	// ARM64 fuses floating-point operations. On another processor it needs Linux and QEMU's user mode.
	ARM64 Platform = "arm64"
	// AMD64 is for a machine that has another processor, where it needs Linux and QEMU's user mode.
	AMD64 Platform = "amd64"

	native = Platform(runtime.GOARCH)
)

func defaultPlatform() Platform {
	if native != I386 && I386.runsNatively() {
		return I386
	}
	return Wasm
}

func (p Platform) runsNatively() bool {
	return p == native || p == I386 && native == AMD64 && (runtime.GOOS == "linux" || runtime.GOOS == "windows")
}

// launcher returns the start of the command line that runs a program for the platform.
func (p Platform) launcher(ctx context.Context) ([]string, error) {
	emulator := map[Platform]string{I386: "qemu-i386", ARM64: "qemu-aarch64", AMD64: "qemu-x86_64"}[p]
	switch {
	case p == Wasm:
		return nodeLauncher(ctx)
	case emulator == "":
		return nil, errors.New("no such platform; use I386, Wasm, ARM64 or AMD64")
	case p.runsNatively():
		return nil, nil
	}
	for _, name := range []string{emulator + "-static", emulator} {
		if path, err := exec.LookPath(name); err == nil {
			return []string{path}, nil
		}
	}
	return nil, fmt.Errorf("this machine cannot run it without %s, which only Linux has; install that, or use Wasm", emulator)
}

func nodeLauncher(ctx context.Context) ([]string, error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return nil, fmt.Errorf("install Node.js to run it: %w", err)
	}
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot run the go command: %w", err)
	}
	return []string{node, "--stack-size=8192", filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec_node.js")}, nil
}

// packageDir is where go test started us. It is noted now because a test may change the working directory. If it is
// unknown it is empty, which commands take for the present one.
var packageDir, _ = os.Getwd()

// buildTest builds the running tests again, with our own build tags.
func (p Platform) buildTest(ctx context.Context, program string) error {
	system := runtime.GOOS
	if p == Wasm {
		system = "js"
	}
	build := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-tags="+buildTags(), "-o", program)
	build.Dir = packageDir
	build.Env = append(build.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+string(p))
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the test; keep the simulation in a package that needs no cgo or window: %w\n%s", err, bytes.TrimSpace(output))
	}
	return nil
}

func buildTags() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				return setting.Value
			}
		}
	}
	return ""
}
