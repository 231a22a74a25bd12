package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/skirmish/skirmish/internal/certs/certstest"
)

const (
	deployFolder = "../../deploy"
	// anySecret stands for whatever an operator supplies.
	anySecret = "a-secret-of-the-operator"
)

// container is what a deployment gives the binary.
type container struct {
	name  string
	args  []string
	env   map[string]string
	files map[string][]byte // by their path in it
}

func TestTheImageAndTheComposeFileStart(t *testing.T) {
	image := container{name: "Dockerfile"}
	_, command, _ := bytes.Cut(readDeployed(t, "Dockerfile"), []byte("\nCMD "))
	if err := json.Unmarshal(command, &image.args); err != nil {
		t.Fatal(err)
	}
	image.try(t)

	var compose struct {
		Services map[string]struct {
			Command, Volumes []string
			Environment      map[string]string
		}
	}
	text := os.Expand(string(readDeployed(t, "compose.yaml")), func(variable string) string {
		if _, usual, has := strings.Cut(variable, ":-"); has {
			return usual
		}
		return anySecret
	})
	if err := yaml.Unmarshal([]byte(text), &compose); err != nil {
		t.Fatal(err)
	}
	delete(compose.Services, "postgres")
	if len(compose.Services) == 0 {
		t.Error("the Compose file has no servers")
	}
	for name, service := range compose.Services {
		c := container{name, service.Command, service.Environment, map[string][]byte{}}
		for _, volume := range service.Volumes {
			if parts := strings.Split(volume, ":"); strings.HasPrefix(volume, "./") {
				c.files[parts[1]] = readDeployed(t, parts[0])
			}
		}
		c.try(t)
	}
}

func TestTheChartsPodsStart(t *testing.T) {
	values, _ := filepath.Glob(deployFolder + "/chart/ci/*.yaml")
	for _, file := range append(values, deployFolder+"/chart/values.yaml") {
		rendered, err := tool(t, "helm", "template", "--values", file, deployFolder+"/chart")
		if err != nil {
			t.Fatalf("%s: %v\n%s", file, err, rendered)
		}
		pods := podsOf(t, rendered)
		if len(pods) != 2 {
			t.Errorf("%s gives %d kinds of pod, not a lobby and a node", file, len(pods))
		}
		for _, c := range pods {
			c.name = filepath.Base(file) + " " + c.name
			c.try(t)
		}
	}
}

func TestTheChartLetsANodeDrain(t *testing.T) {
	rendered, err := tool(t, "helm", "template", "--values", deployFolder+"/chart/ci/ingress-values.yaml", "--show-only", "templates/nodes.yaml", deployFolder+"/chart")
	if err != nil {
		t.Fatalf("%v\n%s", err, rendered)
	}
	number := func(before string) (n int) {
		_, rest, _ := bytes.Cut(rendered, []byte(before))
		if _, err := fmt.Sscanf(string(rest), "%d", &n); err != nil {
			t.Errorf("after %q: %v", before, err)
		}
		return n
	}
	const handOver, clusterAutoscaler = 15, 600
	if grace, drain := number("terminationGracePeriodSeconds:"), number("--drain-timeout="); grace <= drain+handOver || grace >= clusterAutoscaler {
		t.Errorf("a drain of %d s gets a grace period of %d s", drain, grace)
	}
	if held := number("partition:"); held != 1 {
		t.Errorf("%d nodes are held back", held)
	}
	// The autoscaler's three nodes have a Service each, and share a headless one.
	for text, want := range map[string]int{"kind: Service\n": 4, "publishNotReadyAddresses: true": 4, `service.nativelb":"true"`: 3} {
		if got := bytes.Count(rendered, []byte(text)); got != want {
			t.Errorf("%q is there %d times, not %d", text, got, want)
		}
	}
}

func TestTheChartKeepsAStoppingLobbyInServiceForItsDelay(t *testing.T) {
	rendered, err := tool(t, "helm", "template", "--set", "lobbies.stopDelaySeconds=30", "--show-only", "templates/lobbies.yaml", deployFolder+"/chart")
	want := regexp.MustCompile(`(?s)terminationGracePeriodSeconds: 55\n.*readinessProbe:.*periodSeconds: 2\n.*failureThreshold: 16\n.*--stop-delay=30s\n`)
	if err != nil || !want.Match(rendered) {
		t.Errorf("%v\n%s", err, rendered)
	}
}

func TestTheChartRefusesValuesThatCannotWork(t *testing.T) {
	for values, want := range map[string]string{
		"ingress.host=a": "needs trustedProxies", "tls.playersSecretName=a": "needs nodes.host", "nodes.maxRoom=1": "maxRoom",
		"nodes.podSpec.volumes[0].name=a": "podSpec cannot set volumes",
	} {
		if out, err := tool(t, "helm", "template", "--set", values, deployFolder+"/chart"); err == nil || !bytes.Contains(out, []byte(want)) {
			t.Errorf("%s: %v\n%.500s", values, err, out)
		}
	}
}

func TestAMisspeltFlagOrVariableIsFound(t *testing.T) {
	c := container{args: []string{"node", "--id=a", "--max-room=1", "--db=x"}, env: map[string]string{"SKIRMISH_DATA": "", "SKIRMISH_DATE": ""}}
	if got := fmt.Sprint(c.unknown(t)); got != "[--max-room --db SKIRMISH_DATE]" {
		t.Errorf("found %s", got)
	}
}

// unknown returns the flags and variables that the command lacks. The binary itself ignores such a variable.
func (c container) unknown(t *testing.T) (names []string) {
	help, _ := runCommand(t, c.args[0], "--help")
	has := func(flag string) bool { return strings.Contains(help, "  "+flag+" ") }
	for _, arg := range c.args[1:] {
		if flag, _, _ := strings.Cut(arg, "="); !has(flag) {
			names = append(names, flag)
		}
	}
	for variable := range c.env {
		rest, ours := strings.CutPrefix(variable, "SKIRMISH_")
		if ours && variable != nodeSecret.variable && variable != adminToken.variable && !has("--"+strings.ReplaceAll(strings.ToLower(rest), "_", "-")) {
			names = append(names, variable)
		}
	}
	return names
}

// try starts the command as it is given, but with its addresses, files and store on this machine.
func (c container) try(t *testing.T) {
	t.Run(c.name, func(t *testing.T) {
		if names := c.unknown(t); names != nil {
			t.Fatalf("%s has no %v", c.args[0], names)
		}
		for variable, value := range c.env {
			t.Setenv(variable, value)
		}
		var args []string
		for _, arg := range c.args {
			if flag, path, _ := strings.Cut(arg, "="); c.files[path] != nil {
				path = certstest.NewFile(t, c.files[path]).Path
				arg = flag + "=" + path
				if flag == "--config" {
					if output, code := runCommand(t, "config", "check", path); code != 0 {
						t.Error(output)
					}
				}
			}
			args = append(args, arg)
		}
		noLobby := httptest.NewServer(http.NotFoundHandler())
		defer noLobby.Close()
		startCommand(t, append(args, map[string][]string{
			"lobby": {"--db", filepath.Join(t.TempDir(), "db"), "--stop-delay=0"},
			"node":  {"--data", t.TempDir(), "--lobby", noLobby.URL, "--drain-timeout=0"},
			"serve": {"--data", t.TempDir()},
		}[args[0]]...)...)
	})
}

// manifest is what matters here of a ConfigMap, a Deployment or a StatefulSet.
type manifest struct {
	Data map[string]string
	Spec struct {
		Template struct {
			Spec struct {
				Containers []struct {
					Name   string
					Args   []string
					Env    []struct{ Name, Value string }
					Mounts []struct {
						Name string
						Path string `yaml:"mountPath"`
					} `yaml:"volumeMounts"`
				}
			}
		}
	}
}

// podsOf fills in what a cluster would: the pod's own facts, and what each volume holds.
func podsOf(t *testing.T, rendered []byte) (pods []container) {
	authority := certstest.NewAuthority(t)
	chain, key := authority.Issue("host")
	pair := map[string]string{"tls.crt": string(chain), "tls.key": string(key), "ca.crt": string(authority.PEM)}
	volumes := map[string]map[string]string{"secret": {"node-secret": anySecret}, "players-tls": pair, "admin-tls": pair, "words": {"en.txt": "darn"}}
	facts := map[string]string{"POD_NAME": "skirmish-node-30000", "HOST_IP": "192.0.2.1", "NODE_PORT": "30000"}
	for decoder := yaml.NewDecoder(bytes.NewReader(rendered)); ; {
		var m manifest
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return pods
		} else if err != nil {
			t.Fatal(err)
		}
		if m.Data != nil { // Helm puts it before its users
			volumes["config"] = m.Data
		}
		for _, spec := range m.Spec.Template.Spec.Containers {
			c := container{spec.Name, spec.Args, map[string]string{}, map[string][]byte{}}
			for _, variable := range spec.Env {
				c.env[variable.Name] = cmp.Or(variable.Value, facts[variable.Name], anySecret)
			}
			for i, arg := range c.args {
				c.args[i] = regexp.MustCompile(`\$\(\w+\)`).ReplaceAllStringFunc(arg, func(use string) string { return c.env[use[2:len(use)-1]] })
			}
			for _, mount := range spec.Mounts {
				for name, text := range volumes[mount.Name] {
					c.files[mount.Path+"/"+name] = []byte(text)
				}
			}
			pods = append(pods, c)
		}
	}
}

func readDeployed(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join(deployFolder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// tool runs a program that CI installs, or skips the test without it.
func tool(t *testing.T, program string, args ...string) ([]byte, error) {
	if _, err := exec.LookPath(program); err != nil && os.Getenv("SKIRMISH_TEST_REQUIRE_TOOLS") == "" {
		t.Skipf("skipped: %v", err)
	}
	out, err := exec.CommandContext(t.Context(), program, args...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		out = append(out, failure.Stderr...)
	}
	return out, err
}
