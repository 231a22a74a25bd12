// Package release says which Skirmish is in the running program, from what Go records in a binary.
package release

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// Module is Skirmish's module path.
const Module = "github.com/skirmish/skirmish"

// Build is where a program's Skirmish came from.
type Build struct {
	// Version is a tag or a pseudo-version, with "+dirty" if files had changed. Go records none for `go run`.
	Version string
	// Replacement is what a game's go.mod put in Skirmish's place: a fork, or a folder, which has no version.
	Replacement module.Version
	// Game is the main module, unless that is Skirmish itself.
	Game module.Version
}

// Running describes this program.
func Running() Build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return Build{}
	}
	return Of(info)
}

// Of describes the program that has this record.
func Of(info *debug.BuildInfo) Build {
	if info.Main.Path == Module {
		return Build{Version: versionOf(&info.Main).Version}
	}
	build := Build{Game: versionOf(&info.Main)}
	if i := slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return m.Path == Module }); i >= 0 {
		build.Version = versionOf(info.Deps[i]).Version
		if replacement := info.Deps[i].Replace; replacement != nil {
			build.Replacement = versionOf(replacement)
		}
	}
	return build
}

func versionOf(m *debug.Module) module.Version {
	if !semver.IsValid(m.Version) { // "(devel)"
		return module.Version{Path: m.Path}
	}
	return module.Version{Path: m.Path, Version: m.Version}
}

// Fetchable reports whether a go.mod can name this very code.
func (b Build) Fetchable() bool {
	if b.Replacement.Path != "" {
		return b.Replacement.Version != ""
	}
	return b.Version != "" && !strings.HasSuffix(b.Version, "+dirty")
}

// String is one line, such as "skirmish v1.2.0 go1.26.8 linux/amd64".
func (b Build) String() string {
	line := "skirmish " + cmp.Or(b.Version, "(devel)")
	if b.Replacement.Path != "" {
		line += " => " + b.Replacement.String()
	}
	line += fmt.Sprintf(" %s %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if b.Game.Path != "" {
		line += ", in " + b.Game.String()
	}
	return line
}
