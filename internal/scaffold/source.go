package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/skirmish/skirmish/internal/release"
)

// goVersion is the one in Skirmish's own go.mod.
const goVersion = "1.26.0"

// Source is the Skirmish that a project is built on.
type Source struct {
	version string
	// replacement is a fork, a checkout or nothing.
	replacement module.Version
	// sums is a checkout's go.sum, which spares the checksum database.
	sums []byte
}

func (s Source) String() string {
	switch {
	case s.replacement.Path == "":
		return "Skirmish " + s.version
	case s.replacement.Version == "":
		return "the checkout in " + s.replacement.Path
	}
	return s.replacement.String()
}

// findSource chooses the checkout that was asked for, or else the code that is running.
func findSource(asked string, build release.Build) (Source, error) {
	if asked != "" {
		source, err := checkout(asked)
		if err != nil {
			return Source{}, fmt.Errorf("--replace %q is not a checkout of Skirmish: %w", asked, err)
		}
		return source, nil
	}
	if build.Fetchable() {
		return Source{version: build.Version, replacement: build.Replacement}, nil
	}
	_, thisFile, _, _ := runtime.Caller(0) // not absolute under -trimpath
	here, _ := os.Getwd()
	return checkoutAround(build.Replacement.Path, thisFile, here)
}

// checkoutAround returns the first checkout that is at or above one of the absolute paths.
func checkoutAround(paths ...string) (Source, error) {
	for _, dir := range paths {
		for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if source, err := checkout(dir); err == nil {
				return source, nil
			}
		}
	}
	return Source{}, errors.New("this program was built from a checkout of Skirmish, with no version that a game could require: " +
		"name the checkout with --replace")
}

func checkout(dir string) (Source, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Source{}, err
	}
	goMod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return Source{}, err
	}
	if found := modfile.ModulePath(goMod); found != release.Module {
		return Source{}, fmt.Errorf("its go.mod is of the module %q", found)
	}
	sums, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	return Source{version: "v0.0.0", replacement: module.Version{Path: dir}, sums: sums}, err
}

func (s Source) goMod(modulePath string) []byte {
	text := fmt.Appendf(nil, "module %s\n\ngo %s\n\nrequire %s %s\n", modulePath, goVersion, release.Module, s.version)
	if s.replacement.Path == "" {
		return text
	}
	target := modfile.AutoQuote(s.replacement.Path)
	if s.replacement.Version != "" {
		target += " " + s.replacement.Version
	}
	return fmt.Appendf(text, "\nreplace %s => %s\n", release.Module, target)
}
