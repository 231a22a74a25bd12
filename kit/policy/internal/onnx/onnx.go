// Package onnx reads and writes the part of the ONNX file format that feed-forward
// networks use. It knows the protobuf messages, and nothing of what operators mean.
package onnx

// Model is a ModelProto with its graph.
type Model struct {
	Opset           int64 // of the standard operators; 0 if the file names none
	Nodes           []Node
	Weights         []Tensor
	Inputs, Outputs []Value
}

// Node is one use of an operator.
type Node struct {
	Name, Op, Domain string
	Inputs, Outputs  []string
	Ints             map[string]int64
	Floats           map[string]float32
}

// Float is the element type of 32-bit floats.
const Float = 1

// Tensor is an initializer. Data is read only if Type is Float.
type Tensor struct {
	Name     string
	Type     int64
	Shape    []int64
	Data     []float32
	External bool // its data is in another file
}

// Dynamic is the length of a dimension that is left open, such as the batch.
const Dynamic = -1

// Value is an input or output of the graph.
type Value struct {
	Name     string
	Type     int64
	Shape    []int64
	HasShape bool
}

// Field numbers, from onnx.proto.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset = 1, 2, 7, 8

	opsetDomain, opsetVersion = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12

	nodeInput, nodeOutput, nodeName, nodeOp, nodeAttribute, nodeDomain = 1, 2, 3, 4, 5, 7

	attributeName, attributeFloat, attributeInt, attributeType = 1, 2, 3, 20

	tensorDims, tensorType, tensorFloats, tensorName, tensorRaw, tensorLocation = 1, 2, 4, 8, 9, 14

	valueName, valueType = 1, 2
	typeTensor           = 1
	typeElement          = 1
	typeShape            = 2
	shapeDim             = 1
	dimValue, dimParam   = 1, 2
)

// The values of attributeType.
const floatAttribute, intAttribute = 1, 2
