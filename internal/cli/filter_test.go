package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
)

// filterArgs writes a word list and an allow list, and returns the command that uses them.
func filterArgs(t *testing.T, words string) []string {
	args := []string{"filter"}
	for flag, list := range map[string]string{"words": words, "allow": "not bad"} {
		path := filepath.Join(t.TempDir(), flag+".txt")
		if err := os.WriteFile(path, []byte(list), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, "--"+flag, path)
	}
	return args
}

func TestFilterKeepsAllButTheMatches(t *testing.T) {
	args, long := filterArgs(t, "bad|苹果"), strings.Repeat("long ", 40_000)
	for in, want := range map[string]string{
		"":                       "",
		"bad\r\n\nnot bad\nBAD":  "***\r\n\nnot bad\n***",
		"苹\n果\r苹\r果 苹 果\n":       "苹\n果\r苹\r果 ***\n",
		"\xff\xfebad\xe8 \n\x00": "\xff\xfe***\xe8 \n\x00",
		long + "bad\nbad":        long + "***\n***",
	} {
		var out, errs strings.Builder
		code := Run(t.Context(), "skirmish", args, Streams{iotest.OneByteReader(strings.NewReader(in)), &out, &errs}, nil)
		if code != 0 || out.String() != want {
			t.Errorf("%.40q: exit %d, %.40q, %s; want %.40q", in, code, out.String(), errs.String(), want)
		}
	}
}

func TestFilterAnswersEachLineAndStopsWhenInterrupted(t *testing.T) {
	args := filterArgs(t, "bad")
	synctest.Test(t, func(t *testing.T) {
		in, typed := io.Pipe()
		answers, out := io.Pipe()
		defer typed.Close()
		ctx, interrupt := context.WithCancel(t.Context())
		exit := make(chan int)
		go func() { exit <- Run(ctx, "skirmish", args, Streams{in, out, io.Discard}, nil) }()
		lines := bufio.NewReader(answers)
		for _, text := range []string{"bad\nb", "ad\n"} {
			_, _ = io.WriteString(typed, text)
			if got, _ := lines.ReadString('\n'); got != "***\n" {
				t.Errorf("after %q: %q", text, got)
			}
		}
		if interrupt(); <-exit != exitFailed {
			t.Error("an interrupted run passed for a whole one")
		}
	})
}

func TestFilterRefusals(t *testing.T) {
	for _, c := range []struct {
		args     []string
		in, want string
		code     int
	}{
		{[]string{"filter"}, "", "words", exitUsage},
		{[]string{"filter", "--words", "missing.txt"}, "", "missing.txt", exitFailed},
		{filterArgs(t, `{"words": []}`), "", "JSON object", exitFailed},
		{filterArgs(t, "bad"), "\xff\xfeb\x00a\x00d\x00", "UTF-16", exitFailed},
	} {
		var out, errs strings.Builder
		code := Run(t.Context(), "skirmish", c.args, Streams{strings.NewReader(c.in), &out, &errs}, nil)
		if code != c.code || out.Len() > 0 || !strings.Contains(errs.String(), c.want) {
			t.Errorf("%v: exit %d, %q, %q", c.args, code, out.String(), errs.String())
		}
	}
	var out strings.Builder
	if err := maskLines(&out, strings.NewReader("ok\nfar too long\n"), nil, 8); err == nil || !strings.Contains(err.Error(), "line 2") || out.String() != "ok\n" {
		t.Errorf("a line over the limit: %q, %v", out.String(), err)
	}
}
