package outbox

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/skirmish/skirmish/internal/node/admission"
	"github.com/skirmish/skirmish/internal/protocol"
)

func report(id string) admission.Report {
	return admission.Report{RoomID: "room\n" + id, Result: protocol.Result{AllocationID: id, Outcome: protocol.Finished, Ranks: []int{1, 2}}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reopen reads the file as a start after a crash would, and expects these results.
func reopen(t *testing.T, path string, wantDamaged int, ids ...string) *Outbox {
	t.Helper()
	o, got, damaged, err := Open(path)
	must(t, err)
	t.Cleanup(o.closeFile)
	var want []admission.Report
	for _, id := range ids {
		want = append(want, report(id))
	}
	if !reflect.DeepEqual(got, want) || damaged != wantDamaged {
		t.Fatalf("got %v and %d damaged lines, want %v and %d", got, damaged, want, wantDamaged)
	}
	return o
}

func fresh(t *testing.T) *Outbox { return reopen(t, filepath.Join(t.TempDir(), "outbox"), 0) }

func TestAddedResultsSurviveACrashUntilRemoved(t *testing.T) {
	o := fresh(t)
	ids := strings.Split("abcdefgh", "")
	var adding sync.WaitGroup
	for _, id := range ids {
		adding.Go(func() {
			if err := o.Add(report(id)); err != nil {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	reopen(t, o.path, 0, ids...)
	o.Remove("a")
	must(t, o.Close())
	reopen(t, o.path, 0, ids[1:]...)
}

func TestATornOrDamagedLineCostsOnlyItself(t *testing.T) {
	o := fresh(t)
	a, b := report("a"), report("b")
	first, second := encode(record{Add: &a}), encode(record{Add: &b})
	for _, content := range []string{
		string(first) + string(second[:1]),
		string(first) + string(second[:len(second)-2]),
		string(first) + "\x00\x00\x00",
		strings.Replace(string(second), "[1,2]", "[2,1]", 1) + string(first),
	} {
		must(t, os.WriteFile(o.path, []byte(content), 0o600))
		must(t, reopen(t, o.path, 1, "a").Add(report("c")))
		reopen(t, o.path, 0, "a", "c")
	}
}

func TestAFailingDiskLosesNothingOnceItWorksAgain(t *testing.T) {
	o := fresh(t)
	must(t, o.Add(report("a")))
	must(t, o.file.Close())                 // appending fails
	must(t, os.Mkdir(o.path+".new", 0o700)) // and so does writing anew
	if o.Add(report("b")) == nil || o.Add(report("c")) == nil {
		t.Fatal("a failed write went unreported")
	}
	reopen(t, o.path, 0, "a")
	o.Remove("b")
	must(t, os.Remove(o.path+".new"))
	must(t, o.Flush())
	reopen(t, o.path, 0, "a", "c")
}

func TestTheFileStaysSmall(t *testing.T) {
	o := fresh(t)
	must(t, o.Add(report("kept")))
	for i := range 30_000 {
		o.hold(report(fmt.Sprint(i)))
		o.Remove(fmt.Sprint(i))
		if i%1000 == 0 {
			must(t, o.Flush())
		}
	}
	info, err := os.Stat(o.path)
	must(t, err)
	if info.Size() > compactAfter*5/4 {
		t.Fatalf("the file has %d bytes", info.Size())
	}
	reopen(t, o.path, 0, "kept")
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(record{Remove: "a"}))
	f.Fuzz(func(t *testing.T, line []byte) {
		if r, ok := decode(line); ok {
			if again, ok := decode(encode(r)); !ok || again.Remove != r.Remove {
				t.Fatalf("%q does not survive being written again", line)
			}
		}
	})
}
