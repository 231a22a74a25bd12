package replica

import (
	"reflect"
	"slices"
	"testing"

	"github.com/skirmish/skirmish/internal/state/bitio"
	"github.com/skirmish/skirmish/internal/state/schema"
)

// Whole matches, with loss and hidden fields, are tested in gametest.

const rate = 20

type dot struct {
	X, Y  int32 `sync:"position"`
	Cells [3]uint8
}

// room is a source whose entities all have the same row.
type room struct {
	*Source
	kinds schema.Kinds
	view  View
}

func newRoom(t testing.TB, entities int) *room {
	layout, err := schema.NewLayout(reflect.TypeFor[dot](), true)
	if err != nil {
		t.Fatal(err)
	}
	r := &room{Source: NewSource(rate), kinds: schema.Kinds{layout}}
	for id := range uint32(entities) {
		e := NewEntity(id+1, 0, layout)
		r.view.Entities = append(r.view.Entities, &e)
	}
	return r
}

func (r *room) step(x uint32) {
	r.Advance()
	for _, e := range r.view.Entities {
		r.Set(e, schema.Row{Lead(Nobody, 0), x, 0, 0, x % 3, 0})
	}
}

func (r *room) packets(v *Viewer) (packets [][]byte) {
	if v.Due() {
		v.Update(r.view, 0, func(packet []byte) bool {
			packets = append(packets, slices.Clone(packet))
			return true
		})
	}
	return packets
}

func deliver(t *testing.T, v *Viewer, m *Mirror, packets ...[]byte) {
	t.Helper()
	for _, packet := range packets {
		if err := m.Apply(packet); err != nil {
			t.Fatal(err)
		}
	}
	v.Acknowledge(m.Ack())
}

func TestALostLastChangeIsSentUntilItArrives(t *testing.T) {
	r := newRoom(t, 1)
	v, m := r.NewViewer(Lossy, 0), NewMirror(r.kinds, rate)
	for range 100 {
		r.step(1)
		deliver(t, v, m, r.packets(v)...)
	}
	r.step(1)
	idle := len(r.packets(v)[0])
	for range 3 {
		r.step(2)
		r.packets(v)
	}
	r.step(2)
	deliver(t, v, m, r.packets(v)...)
	r.step(2)
	if got, after := m.Find(1).Latest()[1], len(r.packets(v)[0]); got != 2 || after != idle {
		t.Errorf("the client has %d; an idle packet had %d bytes before and %d after", got, idle, after)
	}
}

func TestALostPacketDelaysNoOther(t *testing.T) {
	r := newRoom(t, 1000)
	v, m := r.NewViewer(Lossy, 0), NewMirror(r.kinds, rate)
	r.step(1 << 20)
	packets := r.packets(v)
	if len(packets) < 4 || slices.ContainsFunc(packets, func(p []byte) bool { return len(p) > datagram+8 }) {
		t.Fatalf("%d packets, the first of %d bytes", len(packets), len(packets[0]))
	}
	slices.Reverse(packets)
	deliver(t, v, m, packets[:len(packets)-1]...)
	have := len(m.Copies())
	if m.Whole() || m.Find(1000) == nil || m.Find(1) != nil {
		t.Fatalf("without the first packet the client has %d entities", have)
	}
	r.step(1 << 20)
	packets = r.packets(v)
	if deliver(t, v, m, packets...); len(packets) > 2 || len(m.Copies()) != 1000 || !m.Whole() {
		t.Errorf("%d more packets took the client from %d entities to %d", len(packets), have, len(m.Copies()))
	}
}

func TestASlowClientGetsFewerUpdatesAndNoQueue(t *testing.T) {
	r := newRoom(t, 5)
	v, m := r.NewViewer(Lossless, 0), NewMirror(r.kinds, rate)
	var queue [][]byte
	for tick := range uint32(2000) {
		r.step(tick)
		queue = append(queue, r.packets(v)...)
		if slow := tick > 20; len(queue) > 0 && (!slow || tick%4 == 0) {
			deliver(t, v, m, queue[0])
			queue = queue[1:]
		}
		if len(queue) > rate/2 {
			t.Fatalf("at tick %d, %d updates wait", tick, len(queue))
		}
	}
	if x := m.Find(5).Latest()[1]; x < 2000-2*rate {
		t.Errorf("the client has only reached tick %d", x)
	}
}

func TestASilentClientIsProbedAndRecovers(t *testing.T) {
	r := newRoom(t, 5)
	v, m, sent := r.NewViewer(Lossy, 0), NewMirror(r.kinds, rate), 0
	for tick := range uint32(60 * rate) {
		r.step(tick)
		sent += len(r.packets(v))
	}
	for range rate / 2 {
		r.step(7)
		deliver(t, v, m, r.packets(v)...)
	}
	if sent > 60*4+rate || m.Latest().Tick != r.Tick() || m.Find(5).Latest()[1] != 7 {
		t.Errorf("%d packets in a minute of silence; then the client reached tick %d of %d", sent, m.Latest().Tick, r.Tick())
	}
}

func TestViewersShareTheEncoding(t *testing.T) {
	r := newRoom(t, 100)
	r.step(5)
	r.packets(r.NewViewer(Lossy, 0))
	encoded := r.patches.Len()
	if r.packets(r.NewViewer(Lossy, 0)); encoded == 0 || r.patches.Len() != encoded {
		t.Errorf("one viewer took %d bits of encoding, and two %d", encoded, r.patches.Len())
	}
}

func FuzzMirror(f *testing.F) {
	r := newRoom(f, 3)
	v := r.NewViewer(Lossless, 0)
	var seeds [][]byte
	for tick := range uint32(3) {
		r.step(tick)
		r.view.Entities = r.view.Entities[:3-tick]
		seeds = append(seeds, r.packets(v)...)
	}
	f.Add(seeds[0], seeds[1], seeds[2])
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		m := NewMirror(r.kinds, rate)
		for _, packet := range [][]byte{a, b, c, b} {
			_ = m.Apply(packet)
			for i, entity := range m.Copies() {
				blend, ok := entity.At(float64(m.Latest().Tick) - 0.5)
				if i > 0 && m.Copies()[i-1].ID >= entity.ID || ok && !(blend.Fraction >= 0 && blend.Fraction <= 1) {
					t.Fatalf("entity %d is out of order, or at a fraction of %v", entity.ID, blend.Fraction)
				}
			}
		}
	})
}

func FuzzSteer(f *testing.F) {
	r := newRoom(f, 3)
	layout := r.kinds[0]
	var w bitio.Writer
	Steer{Ack: Ack{2, 1}, First: 7, Inputs: []Input{{Seen: 9, Row: schema.Row{1, 2, 3, 4, 5, 6}}}}.Write(&w, layout)
	f.Add(slices.Clone(w.Bytes()))
	f.Fuzz(func(t *testing.T, data []byte) {
		var steer, again Steer
		if steer.Read(data, layout) != nil {
			return
		}
		v := r.NewViewer(Lossy, 0)
		r.step(1)
		r.packets(v)
		v.Acknowledge(steer.Ack)
		w.Reset()
		steer.Write(&w, layout)
		if err := again.Read(w.Bytes(), layout); err != nil || !reflect.DeepEqual(again, steer) {
			t.Fatalf("%+v came back as %+v, %v", steer, again, err)
		}
	})
}

func TestUpdatesThatALinkRefusedAreNotWaitedFor(t *testing.T) {
	r := newRoom(t, 1)
	v := r.NewViewer(Lossless, 0)
	for tick := range uint32(3 * rate) {
		if r.step(tick); v.Due() {
			v.Update(r.view, 0, func([]byte) bool { return false })
		}
	}
	if r.step(1); len(r.packets(v)) == 0 {
		t.Error("the link has room again, and gets no update")
	}
}
