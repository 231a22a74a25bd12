package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// maxFields bounds the protobuf fields that are read, weights aside, since two bytes
// of file can ask for a whole Node. A policy has a few hundred.
const maxFields = 1 << 18

// field is a protobuf field. Of number and bytes, the one that its wire type lacks is empty.
type field struct {
	id     protowire.Number
	wire   protowire.Type
	number uint64
	bytes  []byte
}

// decoder keeps its first error, and yields no fields after it.
type decoder struct {
	fields int
	err    error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decoder) damaged(code int) {
	d.fail(fmt.Errorf("the file is damaged, cut short or not ONNX: %w", protowire.ParseError(code)))
}

func (d *decoder) count() {
	if d.fields++; d.fields > maxFields {
		d.fail(fmt.Errorf("the file has more than %d fields besides its weights", maxFields))
	}
}

func (d *decoder) each(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 && d.err == nil {
			id, wire, size := protowire.ConsumeField(message)
			if size < 0 {
				d.damaged(size)
				return
			}
			_, _, tag := protowire.ConsumeTag(message)
			f, value := field{id: id, wire: wire}, message[tag:size]
			message = message[size:]
			switch wire {
			case protowire.VarintType:
				f.number, _ = protowire.ConsumeVarint(value)
			case protowire.Fixed32Type:
				f.number = uint64(binary.LittleEndian.Uint32(value))
			case protowire.BytesType:
				f.bytes, _ = protowire.ConsumeBytes(value)
			}
			if wire != protowire.Fixed32Type || id != tensorFloats {
				d.count()
			}
			if !yield(f) {
				return
			}
		}
	}
}

// Decode reads a file. The result does not refer to data.
func Decode(data []byte) (*Model, error) {
	var d decoder
	m, hasGraph := &Model{}, false
	for f := range d.each(data) {
		switch f.id {
		case modelGraph:
			hasGraph = true
			d.graph(m, f.bytes)
		case modelOpset:
			if Standard(string(d.last(f.bytes, opsetDomain).bytes)) {
				m.Opset = int64(d.last(f.bytes, opsetVersion).number)
			}
		}
	}
	if !hasGraph {
		d.fail(errors.New("the file is empty, cut short or not ONNX: it holds no graph"))
	}
	return m, d.err
}

// Standard reports whether a domain is that of ONNX's own operators.
func Standard(domain string) bool { return domain == "" || domain == "ai.onnx" }

// last returns a message's field, which is empty if it has none.
func (d *decoder) last(message []byte, id protowire.Number) (found field) {
	for f := range d.each(message) {
		if f.id == id {
			found = f
		}
	}
	return found
}

func (d *decoder) graph(m *Model, message []byte) {
	for f := range d.each(message) {
		switch f.id {
		case graphNode:
			m.Nodes = append(m.Nodes, d.node(f.bytes))
		case graphInitializer:
			m.Weights = append(m.Weights, d.tensor(f.bytes))
		case graphInput:
			m.Inputs = append(m.Inputs, d.value(f.bytes))
		case graphOutput:
			m.Outputs = append(m.Outputs, d.value(f.bytes))
		}
	}
}

func (d *decoder) node(message []byte) Node {
	n := Node{Ints: map[string]int64{}, Floats: map[string]float32{}}
	for f := range d.each(message) {
		switch f.id {
		case nodeInput:
			n.Inputs = append(n.Inputs, string(f.bytes))
		case nodeOutput:
			n.Outputs = append(n.Outputs, string(f.bytes))
		case nodeName:
			n.Name = string(f.bytes)
		case nodeOp:
			n.Op = string(f.bytes)
		case nodeDomain:
			n.Domain = string(f.bytes)
		case nodeAttribute:
			// A writer may leave out a value of zero, so the field's absence says nothing of the type.
			name := string(d.last(f.bytes, attributeName).bytes)
			n.Ints[name] = int64(d.last(f.bytes, attributeInt).number)
			n.Floats[name] = math.Float32frombits(uint32(d.last(f.bytes, attributeFloat).number))
		}
	}
	return n
}

func (d *decoder) tensor(message []byte) Tensor {
	t := Tensor{Type: int64(d.last(message, tensorType).number)}
	for f := range d.each(message) {
		switch f.id {
		case tensorName:
			t.Name = string(f.bytes)
		case tensorLocation:
			t.External = f.number != 0
		case tensorDims:
			t.Shape = d.appendInts(t.Shape, f)
		case tensorFloats, tensorRaw:
			if t.Type == Float {
				t.Data = d.appendFloats(t.Data, f)
			}
		}
	}
	return t
}

// appendInts reads a repeated field, packed or not.
func (d *decoder) appendInts(list []int64, f field) []int64 {
	if f.wire == protowire.VarintType {
		return append(list, int64(f.number))
	}
	for packed := f.bytes; len(packed) > 0 && d.err == nil; d.count() {
		v, size := protowire.ConsumeVarint(packed)
		if size < 0 {
			d.damaged(size)
			break
		}
		list, packed = append(list, int64(v)), packed[size:]
	}
	return list
}

// appendFloats reads a repeated field, packed or not. Raw data is laid out as a packed one.
func (d *decoder) appendFloats(list []float32, f field) []float32 {
	if f.wire == protowire.Fixed32Type {
		return append(list, math.Float32frombits(uint32(f.number)))
	}
	if len(f.bytes)%4 != 0 {
		d.fail(fmt.Errorf("the file is damaged: %d bytes of weights are no whole number of floats", len(f.bytes)))
		return nil
	}
	for i := 0; i < len(f.bytes); i += 4 {
		list = append(list, math.Float32frombits(binary.LittleEndian.Uint32(f.bytes[i:])))
	}
	return list
}

func (d *decoder) value(message []byte) Value {
	tensor := d.last(d.last(message, valueType).bytes, typeTensor).bytes
	shape := d.last(tensor, typeShape)
	v := Value{
		Name:     string(d.last(message, valueName).bytes),
		Type:     int64(d.last(tensor, typeElement).number),
		HasShape: shape.id != 0,
	}
	for dim := range d.each(shape.bytes) {
		if length := d.last(dim.bytes, dimValue); length.id != 0 {
			v.Shape = append(v.Shape, int64(length.number))
		} else {
			v.Shape = append(v.Shape, Dynamic)
		}
	}
	return v
}
