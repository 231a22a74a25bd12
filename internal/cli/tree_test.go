package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// workAmong moves the test to a new folder that holds these files.
func workAmong(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTreeCommand(t *testing.T) {
	workAmong(t, map[string]string{
		"wolf.xml": `<root><include path="lib/rest.xml"/><BehaviorTree ID="Wolf"><Fallback name="&quot;]&lt;b>">
			<Bite reach="2" damage="{d}" _while="hungry && near"/><SubTree ID="Rest"/><SubTree ID="Howl"/>
		</Fallback></BehaviorTree></root>`,
		"lib/rest.xml": `<root><BehaviorTree ID="Rest"><Sleep msec="500"/></BehaviorTree></root>`,
		"bad.xml":      "<root><BehaviorTree><Sequence>\n<Inverter/>\n<Script code='1 +'/></Sequence></BehaviorTree></root>",
	})
	for _, c := range []struct {
		args string
		exit int
		want string // on standard output for exit 0, else on standard error
	}{
		{"check wolf.xml", 0, "ok: defines Rest, Wolf\n\nNEEDS  KIND     PORTS\nBite   Action   damage, reach\nHowl   SubTree  -\n"},
		{"check lib/rest.xml", 0, "needs no custom nodes"},
		{"draw wolf.xml", 0, "flowchart TD\n    subgraph t0[\"Wolf\"]\n        r0[\"Fallback<br>#34;#93;#60;b#62;\"]\n"},
		{"check bad.xml", exitFailed, "bad.xml:2: Inverter takes exactly 1 child, but has 0\nbad.xml:3: Script: code: bad expression"},
		{"draw bad.xml", exitFailed, "bad.xml:2"},
		{"check missing.xml", exitFailed, "missing.xml"},
		{"check", exitUsage, "1 arg"},
	} {
		var out, errs strings.Builder
		exit := Run(t.Context(), "skirmish", strings.Fields("tree "+c.args), Streams{Out: &out, Err: &errs}, nil)
		said, silent := out.String(), errs.String()
		if c.exit != 0 {
			said, silent = silent, said
		}
		if exit != c.exit || !strings.Contains(said, c.want) || silent != "" {
			t.Errorf("%s: exit %d\nout: %s\nerr: %s", c.args, exit, &out, &errs)
		}
	}
}
