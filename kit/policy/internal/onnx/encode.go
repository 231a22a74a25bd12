package onnx

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// irVersion is that of the ONNX release that brought opset 17.
const irVersion = 8

type message []byte

func (m message) number(id protowire.Number, v int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, id, protowire.VarintType), uint64(v))
}

func (m message) float(id protowire.Number, v float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, id, protowire.Fixed32Type), math.Float32bits(v))
}

func (m message) nested(id protowire.Number, v message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, id, protowire.BytesType), v)
}

func (m message) text(id protowire.Number, values ...string) message {
	for _, v := range values {
		m = m.nested(id, message(v))
	}
	return m
}

// Encode returns the model as a file. The same model gives the same bytes.
func (m *Model) Encode() []byte {
	graph := message{}.text(graphName, "policy")
	for _, n := range m.Nodes {
		graph = graph.nested(graphNode, n.encode())
	}
	for _, t := range m.Weights {
		graph = graph.nested(graphInitializer, t.encode())
	}
	for _, v := range m.Inputs {
		graph = graph.nested(graphInput, v.encode())
	}
	for _, v := range m.Outputs {
		graph = graph.nested(graphOutput, v.encode())
	}
	return message{}.number(modelIRVersion, irVersion).text(modelProducer, "skirmish").
		nested(modelGraph, graph).nested(modelOpset, message{}.number(opsetVersion, m.Opset))
}

func (n Node) encode() message {
	m := message{}.text(nodeInput, n.Inputs...).text(nodeOutput, n.Outputs...).
		text(nodeName, n.Name).text(nodeOp, n.Op).text(nodeDomain, n.Domain)
	for _, name := range slices.Sorted(maps.Keys(n.Ints)) {
		m = m.nested(nodeAttribute, message{}.text(attributeName, name).number(attributeInt, n.Ints[name]).number(attributeType, intAttribute))
	}
	for _, name := range slices.Sorted(maps.Keys(n.Floats)) {
		m = m.nested(nodeAttribute, message{}.text(attributeName, name).float(attributeFloat, n.Floats[name]).number(attributeType, floatAttribute))
	}
	return m
}

func (t Tensor) encode() message {
	var m, raw message
	for _, length := range t.Shape {
		m = m.number(tensorDims, length)
	}
	for _, f := range t.Data {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(f))
	}
	m = m.number(tensorType, t.Type).text(tensorName, t.Name).nested(tensorRaw, raw)
	if t.External {
		m = m.number(tensorLocation, 1)
	}
	return m
}

func (v Value) encode() message {
	var shape message
	for _, length := range v.Shape {
		if length == Dynamic {
			shape = shape.nested(shapeDim, message{}.text(dimParam, "batch"))
		} else {
			shape = shape.nested(shapeDim, message{}.number(dimValue, length))
		}
	}
	tensor := message{}.number(typeElement, v.Type)
	if v.HasShape {
		tensor = tensor.nested(typeShape, shape)
	}
	return message{}.text(valueName, v.Name).nested(valueType, message{}.nested(typeTensor, tensor))
}
