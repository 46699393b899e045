// Package onnxfile writes an ONNX model node by node. Its weights go straight to a file beside it, so they are never in memory together.
package onnxfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Type is that of a tensor's elements, by ONNX's number for it.
type Type int64

// The types in use.
const (
	Float    Type = 1
	Uint8    Type = 2
	Int8     Type = 3
	Int32    Type = 6
	Int64    Type = 7
	BFloat16 Type = 16
)

const (
	irVersion, opset = 9, 17
	// A smaller constant stays in the graph, where shape inference can read it. A larger one starts on a page, to be mapped.
	pageBytes = 4096
)

// message is an encoded message of onnx.proto. The calls of its methods name the fields by their numbers there.
type message []byte

func (m message) number(field protowire.Number, n int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) texts(field protowire.Number, values ...string) message {
	for _, value := range values {
		m = m.bytes(field, []byte(value))
	}
	return m
}

// Attribute is a node's.
type Attribute message

// Int is an attribute that holds an integer.
func Int(name string, value int) Attribute {
	return Attribute(message{}.texts(1, name).number(3, int64(value)).number(20, 2))
}

// Ints is an attribute that holds a list of one integer.
func Ints(name string, value int) Attribute {
	return Attribute(message{}.texts(1, name).number(8, int64(value)).number(20, 7))
}

// Real is an attribute that holds a float.
func Real(name string, value float32) Attribute {
	m := protowire.AppendTag(message{}.texts(1, name), 2, protowire.Fixed32Type)
	return Attribute(message(protowire.AppendFixed32(m, math.Float32bits(value))).number(20, 1))
}

// Graph is a model on its way to a file. Its methods return the names of values, and Close reports any failure.
type Graph struct {
	path    string
	body    message
	weights *os.File
	written int64
	names   int
	err     error
}

// Create starts a model.
func Create(path string) *Graph {
	g := &Graph{path: path, body: message{}.texts(2, "graph")}
	g.weights, g.err = os.Create(path + "_data")
	return g
}

func (g *Graph) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func declared(name string, of Type, axes []any) message {
	var shape message
	for _, axis := range axes {
		if size, fixed := axis.(int); fixed {
			shape = shape.bytes(1, message{}.number(1, int64(size)))
		} else {
			shape = shape.bytes(1, message{}.texts(2, fmt.Sprint(axis)))
		}
	}
	return message{}.texts(1, name).bytes(2, message{}.bytes(1, message{}.number(1, int64(of)).bytes(2, shape)))
}

// Input declares one. An axis is its size, or a name that only axes of one size share.
func (g *Graph) Input(name string, of Type, axes ...any) string {
	g.body = g.body.bytes(11, declared(name, of, axes))
	return name
}

// Output declares one, which a node must write.
func (g *Graph) Output(name string, of Type, axes ...any) string {
	g.body = g.body.bytes(12, declared(name, of, axes))
	return name
}

// Constant takes a number or a slice of them.
func (g *Graph) Constant(of Type, values any, shape ...int) string {
	name := g.name()
	tensor := message{}.number(2, int64(of)).texts(8, name)
	for _, n := range shape {
		tensor = tensor.number(1, int64(n))
	}
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if len(data) < pageBytes {
		tensor = tensor.bytes(9, data)
	} else {
		for _, entry := range [][2]any{{"location", filepath.Base(g.path) + "_data"}, {"offset", g.written}, {"length", len(data)}} {
			tensor = tensor.bytes(13, message{}.texts(1, fmt.Sprint(entry[0])).texts(2, fmt.Sprint(entry[1])))
		}
		tensor = tensor.number(14, 1)
		_, err = g.weights.WriteAt(data, g.written)
		g.written += int64(len(data)+pageBytes-1) / pageBytes * pageBytes
	}
	g.body, g.err = g.body.bytes(5, tensor), cmp.Or(g.err, err)
	return name
}

// Node adds an operator, which may be named as "domain:operator", and returns its first output. An empty name among the outputs gets a new one.
func (g *Graph) Node(operator string, inputs, outputs []string, attributes ...Attribute) string {
	node := message{}.texts(1, inputs...)
	for i := range outputs {
		outputs[i] = cmp.Or(outputs[i], g.name())
	}
	if domain, own, found := strings.Cut(operator, ":"); found {
		node, operator = node.texts(7, domain), own
	}
	for _, attribute := range attributes {
		node = node.bytes(5, attribute)
	}
	g.body = g.body.bytes(1, node.texts(2, outputs...).texts(4, operator))
	return outputs[0]
}

// Op is Node for an operator with one output and no attributes.
func (g *Graph) Op(operator string, inputs ...string) string { return g.With(operator, inputs) }

// With is Node for an operator with one output.
func (g *Graph) With(operator string, inputs []string, attributes ...Attribute) string {
	return g.Node(operator, inputs, []string{""}, attributes...)
}

// Close writes the model.
func (g *Graph) Close() error {
	model := message{}.number(1, irVersion).bytes(7, g.body).bytes(8, message{}.number(2, opset)).bytes(8, message{}.texts(1, "com.microsoft").number(2, 1))
	return errors.Join(cmp.Or(g.err, g.weights.Sync()), g.weights.Close(), os.WriteFile(g.path, model, 0o644))
}
