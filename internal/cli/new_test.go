package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestNewRefusesBeforeItWrites(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "chess")
	wantRun(t, exitUsage, "name one folder", "new", "--sync", "state")
	wantRun(t, exitUsage, "name one folder", "new", "", "--sync", "state")
	wantRun(t, exitUsage, "choose --sync lockstep", "new", dir)
	wantRun(t, exitUsage, "choose --sync lockstep", "new", dir, "--sync", "common")
	wantRun(t, exitFailed, `--module "a b": invalid char ' '`, "new", dir, "--sync", "state", "--module", "a b")
	wantRun(t, exitFailed, "is not a checkout", "new", dir, "--sync", "state", "--replace", parent)
	if left, err := os.ReadDir(parent); len(left) > 0 || err != nil {
		t.Error(left, err)
	}
}

func TestShellWord(t *testing.T) {
	for path, want := range map[string]string{"../chess": "../chess", "-x": "./-x", "Ann's game": `'Ann'\''s game'`} {
		if got := shellWord(path); got != want {
			t.Errorf("%q is %s, want %s", path, got, want)
		}
	}
}

func TestVersion(t *testing.T) {
	for _, word := range []string{"version", "--version"} {
		wantRun(t, 0, runtime.Version()+" "+runtime.GOOS, word)
	}
}
