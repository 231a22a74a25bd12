package scaffold

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/skirmish/skirmish/internal/release"
)

var published = release.Build{Version: "v1.2.0"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func tree(dir string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	return paths
}

func TestAProjectHasItsPartsUnderItsOwnName(t *testing.T) {
	for _, kind := range Kinds {
		dir := filepath.Join(t.TempDir(), "games", "chess")
		if err := must(Plan(t.Context(), Options{Dir: dir, Sync: kind, Build: published})).Write(); err != nil {
			t.Fatal(err)
		}
		for name, want := range map[string]string{
			"main.go": `("chess"`, "bot.go": "package main", "main_test.go": "gametest.", "README.md": "# chess", ".gitignore": "/chess\n",
			"go.mod": "module chess\n", "pages/index.html": "<title>chess", "pages/main.js": `queue: "chess"`,
		} {
			if content := must(os.ReadFile(filepath.Join(dir, name))); !bytes.Contains(content, []byte(want)) || bytes.Contains(content, []byte(placeholder)) {
				t.Errorf("%s: %s lacks %q, or keeps the placeholder", kind, name, want)
			}
		}
		if lines := bytes.Count(must(os.ReadFile(filepath.Join(dir, "main.go"))), []byte("\n")); lines >= 100 {
			t.Errorf("%s: the server has %d lines", kind, lines)
		}
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct{ folder, asked, module, name, refusal string }{
		{folder: "Tank_War.2", module: "Tank_War.2", name: "Tank_War.2"},
		{folder: " my  game", module: "my-game", name: "my-game"},
		{folder: "游戏", asked: "example.com/studio/chess/v2", module: "example.com/studio/chess/v2", name: "chess"},
		{folder: "游戏", refusal: "invalid char '游'; add --module"},
		{folder: `a"b`, refusal: "add --module"},
		{folder: "-x", refusal: "leading dash"},
		{folder: ".hidden", refusal: "starts with a letter"},
		{folder: strings.Repeat("a", 65), refusal: "1 to 64"},
		{folder: "log", refusal: "keeps that path"},
		{folder: "work", refusal: "keeps that path"},
		{asked: "net/http", refusal: "keeps that path"},
		{asked: "https://example.com/chess", refusal: `--module "https://example.com/chess": double slash`},
		{asked: "chess\nrequire x v1", refusal: "invalid char"},
		{asked: "example.com/chess/v1", refusal: "v2 or later"},
		{asked: release.Module, refusal: "Skirmish's own"},
	} {
		modulePath, name, err := names(t.Context(), c.asked, c.folder)
		if modulePath != c.module || name != c.name || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%+v: got %q, %q, %v", c, modulePath, name, err)
		}
	}
}

func TestTheProjectRequiresWhatIsRunning(t *testing.T) {
	const pseudo = "v0.0.0-20260102030405-0123456789ab"
	root, spaced := must(filepath.Abs("../..")), filepath.Join(t.TempDir(), "my checkout")
	put(t, filepath.Join(spaced, "go.mod"), "module "+release.Module)
	put(t, filepath.Join(spaced, "go.sum"), "")
	fork := module.Version{Path: "example.com/fork", Version: "v1.2.1"}
	own := must(modfile.Parse("go.mod", must(os.ReadFile("../../go.mod")), nil))

	for _, c := range []struct {
		options     Options
		version     string
		replacement module.Version
	}{
		{Options{Build: published}, "v1.2.0", module.Version{}},
		{Options{Build: release.Build{Version: pseudo}}, pseudo, module.Version{}},
		{Options{Build: release.Build{Version: "v1.2.0", Replacement: fork}}, "v1.2.0", fork},
		{Options{Build: release.Build{Version: "v1.2.0", Replacement: module.Version{Path: spaced}}}, "v0.0.0", module.Version{Path: spaced}},
		{Options{Build: release.Build{Version: pseudo + "+dirty"}}, "v0.0.0", module.Version{Path: root}},
		{Options{}, "v0.0.0", module.Version{Path: root}},
		{Options{Build: published, Checkout: "../.."}, "v0.0.0", module.Version{Path: root}},
	} {
		c.options.Dir, c.options.Sync, c.options.Module = t.TempDir(), "state", "example.com/chess"
		text := must(Plan(t.Context(), c.options)).files["go.mod"]
		file := must(modfile.Parse("go.mod", text, nil))
		var replacement module.Version
		if len(file.Replace) > 0 {
			replacement = file.Replace[0].New
		}
		if file.Require[0].Mod.Version != c.version || replacement != c.replacement || file.Go.Version != own.Go.Version {
			t.Errorf("%+v gives:\n%s", c.options, text)
		}
	}
}

func TestWhatIsNoCheckout(t *testing.T) {
	other := t.TempDir()
	put(t, filepath.Join(other, "go.mod"), "module example.com/other")
	for dir, want := range map[string]string{other: `of the module "example.com/other"`, t.TempDir(): "is not a checkout of Skirmish"} {
		if _, err := findSource(dir, published); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
	if _, err := checkoutAround("", release.Module+"/a.go", other); err == nil || !strings.Contains(err.Error(), "--replace") {
		t.Error(err)
	}
}

func TestOnlyAVacantFolderIsTaken(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, ".git", "HEAD"), "")
	if err := checkVacant(dir); err != nil {
		t.Error(err)
	}
	notes := filepath.Join(dir, ".notes")
	put(t, notes, "")
	for path, want := range map[string]string{dir: `it holds ".notes"`, notes: "is a file"} {
		if _, err := Plan(t.Context(), Options{Dir: path, Sync: "state", Build: published}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestAFailedWriteLeavesTheFolderAsItWas(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "chess")
	project := must(Plan(t.Context(), Options{Dir: dir, Sync: "state", Build: published}))
	late := filepath.Join(dir, "pages", "main.js")
	put(t, late, "mine")
	before := tree(dir)
	if err := project.Write(); err == nil || !slices.Equal(tree(dir), before) || string(must(os.ReadFile(late))) != "mine" {
		t.Errorf("%v; the folder holds %q", err, tree(dir))
	}
}

func TestAFailedTidySaysWhatToDo(t *testing.T) {
	project := must(Plan(t.Context(), Options{Dir: filepath.Join(t.TempDir(), "chess"), Sync: "state", Build: release.Build{Version: "v0.0.0"}}))
	if err := project.Write(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOPROXY", "off")
	t.Setenv("GONOPROXY", "none")
	if err := project.Tidy(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "If Skirmish v0.0.0 was never published") {
		t.Error(err)
	}
	t.Setenv("PATH", "")
	if err := project.Tidy(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "install Go") {
		t.Error(err)
	}
}
