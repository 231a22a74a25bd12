package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// checkVacant passes a folder that is missing, or holds at most what `git init` made.
func checkVacant(dir string) error {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && !info.IsDir() {
		return fmt.Errorf("%q is a file; name a folder that is new or empty", dir)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != ".git" {
			return fmt.Errorf("%q is not empty: it holds %q; name a folder that is new or empty", dir, entry.Name())
		}
	}
	return err
}

// Write creates the project's files. It replaces none, and if it fails it removes what it made.
func (p *Project) Write() error {
	var made trail
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		if err := made.file(filepath.Join(p.dir, filepath.FromSlash(name)), p.files[name]); err != nil {
			for _, path := range slices.Backward(made) {
				err = errors.Join(err, os.Remove(path))
			}
			return err
		}
	}
	return nil
}

// trail is the files and folders that were created, in order.
type trail []string

func (t *trail) file(path string, content []byte) error {
	if err := t.folder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	*t = append(*t, path)
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (t *trail) folder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	if err := t.folder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	*t = append(*t, path)
	return nil
}

// Tidy has Go fetch what the written project needs, and complete its go.mod and go.sum. If that fails, the files stay.
func (p *Project) Tidy(ctx context.Context, progress io.Writer) error {
	tidy := exec.CommandContext(ctx, "go", "mod", "tidy")
	tidy.Dir, tidy.Stdout, tidy.Stderr = p.dir, progress, progress
	err := tidy.Run()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("the game is written, but there is no go command: install Go %s or later, and run `go mod tidy` in %q", goVersion, p.dir)
	}
	err = fmt.Errorf("the game is written, but `go mod tidy` failed (%w): run it again in %q", err, p.dir)
	if p.Source.replacement.Path == "" {
		err = fmt.Errorf("%w. If %s was never published, start again with --replace CHECKOUT", err, p.Source)
	}
	return err
}
