// Package markup reads XML into elements that know their line. It accepts what
// BehaviorTree.CPP's reader accepts and people therefore write, although XML forbids it.
package markup

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxDepth bounds nested elements, and so the stack of whatever walks them.
const MaxDepth = 256

// Pos is a place in a file. Line is 0 for the file as a whole.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf returns an error that starts with the place.
func (p Pos) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// Attr is an attribute, at the line of its element.
type Attr struct{ Name, Value string }

// Attrs holds attributes in the order they were written.
type Attrs []Attr

// Get returns an attribute's value, or nothing.
func (attrs Attrs) Get(name string) string {
	value, _ := attrs.Lookup(name)
	return value
}

// Lookup returns an attribute's value and whether it is there.
func (attrs Attrs) Lookup(name string) (string, bool) {
	for _, a := range attrs {
		if a.Name == name {
			return a.Value, true
		}
	}
	return "", false
}

// Element is an XML element without its text.
type Element struct {
	Pos
	Tag      string
	Attrs    Attrs
	Children []*Element
}

// Parse returns a file's root element.
func Parse(file string, data []byte) (*Element, error) {
	text, err := decode(data)
	if err != nil {
		return nil, Pos{file, 1}.Errorf("%w", err)
	}
	decoder := xml.NewDecoder(strings.NewReader(repair(text)))
	top := &Element{}
	open := []*Element{top}
	for {
		line, _ := decoder.InputPos()
		pos := Pos{file, line}
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, syntaxError(pos, open[len(open)-1], err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > MaxDepth {
				return nil, pos.Errorf("elements are nested more than %d deep", MaxDepth)
			}
			e, err := element(pos, token)
			if err != nil {
				return nil, err
			}
			parent := open[len(open)-1]
			parent.Children = append(parent.Children, e)
			open = append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
	switch len(top.Children) {
	case 0:
		return nil, Pos{file, 1}.Errorf("the file holds no XML element")
	case 1:
		return top.Children[0], nil
	}
	return nil, top.Children[1].Errorf("<%s> stands after the end of <%s>", top.Children[1].Tag, top.Children[0].Tag)
}

func element(pos Pos, start xml.StartElement) (*Element, error) {
	e := &Element{Pos: pos, Tag: start.Name.Local}
	seen := map[string]bool{}
	for _, a := range start.Attr {
		if a.Name.Space != "" || a.Name.Local == "xmlns" {
			continue // schema hints and editors' own notes
		}
		if seen[a.Name.Local] {
			return nil, pos.Errorf("<%s> has the attribute %s twice", e.Tag, a.Name.Local)
		}
		seen[a.Name.Local] = true
		e.Attrs = append(e.Attrs, Attr{a.Name.Local, a.Value})
	}
	return e, nil
}

func syntaxError(pos Pos, inside *Element, err error) error {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	if !ok {
		return pos.Errorf("%w", err)
	}
	pos.Line = syntax.Line
	switch {
	case syntax.Msg == "invalid UTF-8":
		return pos.Errorf(`the text is not UTF-8; save it so, or name its encoding in <?xml encoding="…"?>`)
	case syntax.Msg == "unexpected EOF" && inside.Tag != "":
		return inside.Errorf("the file ends before <%s> is closed", inside.Tag)
	}
	return pos.Errorf("bad XML: %s", syntax.Msg)
}
