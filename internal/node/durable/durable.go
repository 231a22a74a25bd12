// Package durable replaces a file so that a crash leaves the old or the new one.
package durable

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile returns once content is on disk under path, readable by its owner
// alone. Only one writer may use a path at a time.
func WriteFile(path string, content []byte) error {
	return Write(path, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
}

// Write is WriteFile for content that fill writes.
func Write(path string, fill func(io.Writer) error) error {
	temporary := path + ".new"
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		_ = os.Remove(temporary) // the next write replaces it anyway
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// SyncFolder returns once the names in a folder are on disk.
func SyncFolder(dir string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
