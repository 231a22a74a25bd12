package scaffold

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/skirmish/skirmish/internal/gamedef"
	"github.com/skirmish/skirmish/internal/release"
)

// reserved are the words that the go command would not take for a module's path.
var reserved = []string{"all", "std", "cmd", "tool", "work", "main", "go", "toolchain", "C"}

// names returns the module's path and the game's name, from the path that was asked for or else the folder's name.
func names(ctx context.Context, asked, folder string) (modulePath, name string, err error) {
	if asked != "" {
		if name, err = gameOf(ctx, asked); err != nil {
			return "", "", fmt.Errorf("--module %q: %w; a good one is example.com/studio/mygame", asked, err)
		}
		return asked, name, nil
	}
	modulePath = strings.Join(strings.Fields(folder), "-")
	if name, err = gameOf(ctx, modulePath); err != nil {
		return "", "", fmt.Errorf("the folder's name %q cannot name the game: %w; add --module example.com/studio/mygame", folder, err)
	}
	return modulePath, name, nil
}

// gameOf checks a module's path, and returns its last part short of a major version.
func gameOf(ctx context.Context, modulePath string) (string, error) {
	if err := module.CheckImportPath(modulePath); err != nil {
		return "", errors.Unwrap(err) // without the path, which the caller gives
	}
	unversioned, _, ok := module.SplitPathVersion(modulePath)
	switch {
	case !ok:
		return "", errors.New("a major version at its end must be v2 or later")
	case strings.HasPrefix(modulePath+"/", release.Module+"/"):
		return "", errors.New("that path is Skirmish's own")
	case slices.Contains(reserved, modulePath) || isStandard(ctx, modulePath):
		return "", errors.New("the go command keeps that path for itself")
	}
	name := path.Base(unversioned)
	return name, gamedef.CheckName(name)
}

// isStandard reports whether Go's library has a package of that path. Without Go it cannot tell.
func isStandard(ctx context.Context, importPath string) bool {
	if host, _, _ := strings.Cut(importPath, "/"); strings.Contains(host, ".") {
		return false
	}
	list := exec.CommandContext(ctx, "go", "list", "-find", "-f", "{{.Standard}}", importPath)
	list.Env = append(list.Environ(), "GO111MODULE=off") // whatever module the user stands in
	answer, _ := list.Output()
	return strings.TrimSpace(string(answer)) == "true"
}
