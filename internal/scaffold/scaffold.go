// Package scaffold writes a new game's project.
//
// The games are the programs in the folders beside this file, which are built, tested and linted like any
// other. A project is one of them and the folder common, with its own name in place of "mygame".
package scaffold

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/skirmish/skirmish/internal/release"
)

//go:embed common lockstep/*.go lockstep/*.md lockstep/pages state/*.go state/*.md state/pages
var templates embed.FS

const placeholder = "mygame"

// Kinds are the kinds of sync, each with its game.
var Kinds = []string{"lockstep", "state"}

// Options are what a user asks for.
type Options struct {
	Dir string
	// Sync is one of Kinds.
	Sync string
	// Module is made from Dir's name if empty.
	Module string
	// Checkout is a folder of Skirmish to use in place of Build.
	Checkout string
	Build    release.Build
}

// Project is a game that is ready to be written.
type Project struct {
	Name, Module string
	Source       Source
	dir          string
	// files are by their slash-separated path.
	files map[string][]byte
}

// Plan checks the options and works out every file. It writes nothing.
func Plan(ctx context.Context, o Options) (*Project, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	if err := checkVacant(dir); err != nil {
		return nil, err
	}
	p := &Project{dir: dir, files: map[string][]byte{}}
	if p.Module, p.Name, err = names(ctx, o.Module, filepath.Base(dir)); err != nil {
		return nil, err
	}
	if p.Source, err = findSource(o.Checkout, o.Build); err != nil {
		return nil, err
	}
	for _, folder := range []string{o.Sync, "common"} {
		if err := p.add(folder); err != nil {
			return nil, fmt.Errorf("the template %s: %w", folder, err)
		}
	}
	p.files["go.mod"], p.files["go.sum"] = p.Source.goMod(p.Module), p.Source.sums
	return p, nil
}

// add takes a folder's files. One that the project has already is continued.
func (p *Project) add(folder string) error {
	return fs.WalkDir(templates, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := templates.ReadFile(name)
		name = strings.TrimPrefix(name, folder+"/")
		if name == "gitignore" { // with its dot, it would apply to this repository
			name = ".gitignore"
		}
		p.files[name] = append(p.files[name], bytes.ReplaceAll(content, []byte(placeholder), []byte(p.Name))...)
		return err
	})
}
