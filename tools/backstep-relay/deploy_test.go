package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const sourceRoot = "../.."

func deployed(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("deploy", name))
	require.NoError(t, err)
	return string(data)
}

// allOf returns the last group of each match, and requires one.
func allOf(t *testing.T, pattern, text string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[len(match)-1])
	}
	require.NotEmpty(t, found, pattern)
	return found
}

type composeService struct {
	Build struct{ Context, Dockerfile string }
	// A nil value is passed on from the operator's own variables.
	Environment    map[string]*string
	Ports, Volumes []string
	StopTime       time.Duration `yaml:"stop_grace_period"`
}

func composeServices(t *testing.T) map[string]composeService {
	t.Helper()
	var file struct{ Services map[string]composeService }
	require.NoError(t, yaml.Unmarshal([]byte(deployed(t, "compose.yaml")), &file))
	return file.Services
}

func TestEveryMetricAndLabelThatAnAlertNamesExists(t *testing.T) {
	_, metrics := get(t, serve(t, t.TempDir()).admin, "/metrics")
	for _, selector := range allOf(t, `backstep_\w+(?:\{.*?\})?`, deployed(t, "alerts.yml")) {
		name, labels, labelled := strings.Cut(selector, "{")
		assert.Contains(t, metrics, "# TYPE "+name+" ")
		if !labelled {
			continue
		}
		label, values, _ := strings.Cut(strings.TrimSuffix(labels, `"}`), `=~"`)
		for value := range strings.SplitSeq(values, "|") {
			assert.Contains(t, metrics, name+"{"+label+`="`+value+`"}`)
		}
	}
}

func TestTheDeploymentFilesUseOnlyFlagsAndVariablesThatExist(t *testing.T) {
	help, _ := operate(t, 0, "serve", "--help")
	all := ""
	for _, name := range []string{"Dockerfile", "compose.yaml", "backstep-relay.service", "nginx.conf", "alerts.yml"} {
		all += deployed(t, name)
	}
	for _, variable := range allOf(t, `BACKSTEP_\w+`, strings.ReplaceAll(all, "BACKSTEP_SOURCE", "")) { // that one is compose's own
		assert.Contains(t, help, "$"+variable+")")
	}
	for _, flag := range allOf(t, `(?:serve|with|For|Lower) (--[a-z-]+)`, all) {
		assert.Contains(t, help, " "+flag+"=")
	}
}

func TestTheImageAndTheComposeFileAgreeWithTheSource(t *testing.T) {
	dockerfile, relay := deployed(t, "Dockerfile"), composeServices(t)["relay"]
	module, err := os.ReadFile(filepath.Join(sourceRoot, "go.mod"))
	require.NoError(t, err)
	assert.Equal(t, allOf(t, `^go (\S+)`, string(module)), allOf(t, `^FROM golang:(\S+)`, dockerfile))
	for _, folder := range allOf(t, `^RUN .* go (?:build|run) .*?(\./\S+)`, dockerfile) {
		assert.DirExists(t, filepath.Join(sourceRoot, folder))
	}
	assert.Subset(t, allOf(t, `^COPY --from=build \S+ (\S+)`, dockerfile), allOf(t, `^ENV BACKSTEP_WEB=(\S+)`, dockerfile))

	context := allOf(t, `:-(.*)\}`, relay.Build.Context)[0]
	assert.FileExists(t, filepath.Join("deploy", context, relay.Build.Dockerfile))
	assert.Contains(t, relay.Volumes, "relay:"+allOf(t, `^ENV BACKSTEP_DATA=(\S+)`, dockerfile)[0])
	help, _ := operate(t, 0, "serve", "--help")
	help = strings.Join(strings.Fields(help), " ")
	port := allOf(t, `UDP and TCP \(default :(\d+)`, help)[0]
	assert.ElementsMatch(t, []string{port + ":" + port + "/tcp", port + ":" + port + "/udp", "127.0.0.1:7778:7778/tcp"}, relay.Ports)

	const afterDrain = 10 * time.Second // for the last verdicts, the goodbyes and the database
	drain, drainErr := time.ParseDuration(allOf(t, `after SIGTERM \(default (\w+)`, help)[0])
	unitStopTime, err := time.ParseDuration(allOf(t, `^TimeoutStopSec=(\d+)`, deployed(t, "backstep-relay.service"))[0] + "s")
	require.NoError(t, drainErr)
	require.NoError(t, err)
	assert.Greater(t, min(relay.StopTime, unitStopTime), drain+afterDrain)
}
