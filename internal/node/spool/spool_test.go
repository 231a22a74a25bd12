package spool

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheNewestFilesOutliveARestart(t *testing.T) {
	for want, limits := range map[string]Limits{"cc dd ee": {Files: 3, Bytes: 100}, "dd ee": {Files: 100, Bytes: 5}} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("not ours"), 0o600); err != nil {
			t.Fatal(err)
		}
		var s *Spool
		for content := range strings.SplitSeq("aa bb cc dd ee", " ") {
			s, _ = Open(dir, limits)
			if _, _, err := s.Add([]byte(content)); err != nil {
				t.Fatal(err)
			}
		}
		s, _ = Open(dir, limits)
		var got []string
		for id, ok := s.Take(); ok; id, ok = s.Take() {
			content, _ := s.Read(id)
			got = append(got, string(content))
			s.Remove(id)
		}
		if left, _ := os.ReadDir(dir); strings.Join(got, " ") != want || len(left) != 1 || s.Len() != 0 {
			t.Errorf("got %v, want %s; the folder has %v", got, want, left)
		}
	}
}

func TestAFileThatFailsLetsTheOthersPass(t *testing.T) {
	s, _ := Open(t.TempDir(), DefaultLimits)
	first, _, _ := s.Add(nil)
	second, _, _ := s.Add(nil)
	if _, ok := s.Take(); ok {
		t.Fatal("took a file that is held")
	}
	_, _ = s.Retry(first), s.Retry(second)
	for _, want := range []ID{first, second, first} {
		if id, _ := s.Take(); id != want || s.Retry(id) != nil {
			t.Fatalf("took file %d, want %d", id, want)
		}
	}
}
