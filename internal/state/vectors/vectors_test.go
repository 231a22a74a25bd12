// Package vectors keeps the test vectors of docs/state-protocol.md true to the Go code.
// Clients in other languages read the same file.
package vectors

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"testing"

	"github.com/skirmish/skirmish/internal/state/bitio"
	"github.com/skirmish/skirmish/internal/state/replica"
	"github.com/skirmish/skirmish/internal/state/schema"
)

const (
	file = "testdata/vectors.jsonl"
	rate = 20
)

var update = flag.Bool("update", false, "write the vectors again")

type object = map[string]any

// book gathers the vectors, one a line.
type book struct {
	*testing.T
	schema *schema.Schema
	lines  bytes.Buffer
}

func (b *book) must(err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

func (b *book) add(vector string, fields object) {
	fields["vector"] = vector
	b.must(json.NewEncoder(&b.lines).Encode(fields))
}

func (b *book) pack(layout *schema.Layout, value any) schema.Row {
	row := make(schema.Row, layout.Words())
	b.must(layout.Pack(row, reflect.ValueOf(value)))
	return row
}

func types(values ...any) (all []reflect.Type) {
	for _, value := range values {
		all = append(all, reflect.TypeOf(value))
	}
	return all
}

func TestTheVectorsAreWhatGoMakes(t *testing.T) {
	s, err := schema.New(reflect.TypeFor[Input](), types(Tile{}, Mover{}), types(Nothing{}, Everything{}), types(Point{}))
	b := &book{T: t, schema: s}
	b.must(err)
	b.add("schema", object{"schema": json.RawMessage(s.JSON), "rate": rate})
	b.addCommands()
	b.addSteers()
	b.addPackets()
	if *update {
		b.must(os.WriteFile(file, b.lines.Bytes(), 0o600))
	}
	kept, err := os.ReadFile(file)
	if b.must(err); !bytes.Equal(bytes.ReplaceAll(kept, []byte("\r"), nil), b.lines.Bytes()) {
		t.Fatalf("%s is not what the code makes; if the protocol is meant to change, run this test with -update", file)
	}
}

func (b *book) addCommands() {
	for _, command := range commands {
		layout := b.schema.Commands[b.schema.Commands.Find(reflect.TypeOf(command))]
		data, err := layout.Encode(reflect.ValueOf(command))
		b.must(err)
		row, err := layout.Decode(data)
		b.must(err)
		received := reflect.New(layout.Go).Elem()
		b.must(layout.Check(received, row))
		b.add("command", object{"type": layout.Name, "given": plain(reflect.ValueOf(command)), "data": hex.EncodeToString(data), "received": plain(received)})
	}
}

func (b *book) addSteers() {
	for i, inputs := range [][]Input{{}, {{DX: 100, Fire: true}}, {{DX: -128, DY: 3, Aim: 4}, {}, {Aim: -0.5}}} {
		steer := replica.Steer{Ack: replica.Ack{Newest: uint32(300 * i), Earlier: 0x7ffffffe * uint32(i)}, First: uint32(1 + 70*i)}
		described := []object{}
		for j, input := range inputs {
			seen := replica.MomentAt(300.5 + float64(j))
			steer.Inputs = append(steer.Inputs, replica.Input{Seen: seen, Row: b.pack(b.schema.Input, input)})
			described = append(described, object{"seen": seen, "input": plain(reflect.ValueOf(input))})
		}
		var w bitio.Writer
		steer.Write(&w, b.schema.Input)
		b.add("steer", object{"ack": ackOf(steer.Ack), "first": steer.First, "inputs": described, "data": hex.EncodeToString(w.Bytes())})
	}
}

func ackOf(ack replica.Ack) object { return object{"newest": ack.Newest, "earlier": ack.Earlier} }

// addPackets plays a short match for seat 0, over a link that loses, repeats and reorders.
func (b *book) addPackets() {
	source, mirror := replica.NewSource(rate), replica.NewMirror(b.schema.Entities, rate)
	viewer := source.NewViewer(replica.Lossy, 0)
	entity := func(id uint32, kind, team int) *replica.Entity {
		e := replica.NewEntity(id, kind, b.schema.Entities[kind])
		e.Team = team
		return &e
	}
	own, ally, foe, tile := entity(1, 1, 0), entity(2, 1, 0), entity(7, 1, 1), entity(300, 0, replica.Nobody)
	set := func(e *replica.Entity, owner, jumps int, value any) {
		row := b.pack(e.Layout, value)
		row[0] = replica.Lead(owner, uint32(jumps))
		source.Set(e, row)
	}
	var late []byte
	for tick := 1; tick <= 12; tick++ {
		source.Advance()
		n := float32(tick)
		set(own, 0, tick/6, Mover{X: n * 1.25, Y: -n, Facing: 2 + n/2, Size: float64(n), Name: "Ann", Plan: 1, Gold: 100 * tick, Secret: tick})
		set(ally, 1, 0, Mover{X: float32(tick / 5), Trail: []Point{{float64(n), 1}, {2, 3}}[:1+tick/8], Name: "好", Plan: 2, Gold: 5})
		set(foe, 2, 0, Mover{Y: n, Plan: 3, Gold: 6})
		set(tile, replica.Nobody, 0, Tile{At: [2]int16{int16(3 * tick), int16(-3 * tick)}})
		view := replica.View{Entities: []*replica.Entity{own, ally, foe, tile}, Avatar: own.ID}
		if tick == 7 || tick > 9 {
			view.Entities = []*replica.Entity{own, ally, tile}
		}
		link := viewer
		if tick == 12 { // the end, which is a keyframe
			link = source.NewViewer(replica.Recorded, 0)
		}
		link.Update(view, uint32(tick/2), func(packet []byte) bool {
			switch tick {
			case 3:
				late = bytes.Clone(packet)
			case 4:
				b.deliver(mirror, packet, packet, late)
			default:
				b.deliver(mirror, packet)
			}
			return true
		})
		if tick%3 != 0 {
			viewer.Acknowledge(mirror.Ack())
		}
	}
}

// deliver records what a client holds after each packet: at its newest tick, and half a tick before.
func (b *book) deliver(mirror *replica.Mirror, packets ...[]byte) {
	for _, packet := range packets {
		b.must(mirror.Apply(packet))
		header := mirror.Latest()
		b.add("packet", object{
			"data": hex.EncodeToString(packet), "ack": ackOf(mirror.Ack()), "tick": header.Tick, "input": header.Input, "avatar": header.Avatar,
			"state": b.state(mirror, float64(header.Tick)), "before": b.state(mirror, float64(header.Tick)-0.5),
		})
	}
}

func (b *book) state(mirror *replica.Mirror, moment float64) object {
	state := object{}
	for _, c := range mirror.Copies() {
		if blend, ok := c.At(moment); ok {
			layout := b.schema.Entities[c.Kind]
			value := reflect.New(layout.Go).Elem()
			layout.Unpack(value, blend)
			state[fmt.Sprint(c.ID)] = object{"type": layout.Name, "owner": replica.OwnerOf(blend.From), "value": plain(value)}
		}
	}
	return state
}
