package schema

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// defaultText is the bytes in a string without a len tag.
	defaultText = 64
	// defaultAngleBits makes a step under a tenth of a degree.
	defaultAngleBits = 12
)

// tag is a field's `sync` tag. What it says of numbers holds for all those inside the field.
type tag struct {
	see                   Level
	nobody                bool
	length                int
	position, angle, snap bool
	step                  float64
	bits                  int
	min, max              *float64
}

func (t tag) quantises() bool { return t.step != 0 || t.bits != 0 || t.angle }

// parseTag lays a field's tag over what it inherits.
func parseTag(text string, inherited tag) (t tag, err error) {
	audiences := 0
	for option := range strings.SplitSeq(text, ",") {
		key, value, valued := strings.Cut(option, "=")
		key = strings.TrimSpace(key)
		n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		switch takesValue := key == "step" || key == "min" || key == "max" || key == "bits" || key == "len"; {
		case takesValue && (err != nil || math.IsNaN(n) || math.IsInf(n, 0)):
			return t, fmt.Errorf("%s needs a number, as in %[1]s=8", key)
		case valued && !takesValue:
			key = option
		}
		if slices.Contains([]string{"all", "team", "owner", "nobody", "-"}, key) {
			if audiences++; audiences > 1 {
				return t, errors.New("it takes only one of all, team, owner and nobody; an owner sees what the team does")
			}
		}
		switch whole := n == math.Trunc(n); key {
		case "", "all":
		case "team":
			t.see = Team
		case "owner":
			t.see = Owner
		case "nobody", "-":
			t.nobody = true
		case "position":
			t.position = true
		case "angle":
			t.angle = true
		case "snap":
			t.snap = true
		case "min":
			t.min = &n
		case "max":
			t.max = &n
		case "step":
			if t.step = n; n <= 0 {
				return t, errors.New("step must be above zero")
			}
		case "bits":
			if t.bits = int(n); !whole || n < 2 || n > 30 {
				return t, errors.New("bits must be from 2 to 30")
			}
		case "len":
			if t.length = int(n); !whole || n < 1 || n > 4*MaxWords {
				return t, fmt.Errorf("len must be from 1 to %d", 4*MaxWords)
			}
		default:
			return t, fmt.Errorf("%q is unknown; the options are all, team, owner, nobody, position, angle, snap, step=, bits=, min=, max= and len=", key)
		}
	}
	t.inherit(inherited)
	return t, nil
}

// inherit keeps the field's own rounding, and the tighter bounds. An angle has no bounds.
func (t *tag) inherit(outer tag) {
	if bounded := t.min != nil || t.max != nil; !t.quantises() && (!outer.angle || !bounded) {
		t.step, t.bits, t.angle = outer.step, outer.bits, outer.angle
	}
	if !t.angle && outer.min != nil && (t.min == nil || *outer.min > *t.min) {
		t.min = outer.min
	}
	if !t.angle && outer.max != nil && (t.max == nil || *outer.max < *t.max) {
		t.max = outer.max
	}
	t.position, t.snap = t.position || outer.position, t.snap || outer.snap
}

// describe makes the Type of a Go type, or names the part that cannot travel.
func describe(of reflect.Type, path string, tag tag, depth int) (t *Type, err error) {
	t = &Type{Kind: of.Kind().String()}
	length := tag.length
	tag.length = 0
	switch scalar, ok := scalars[t.Kind]; {
	case depth > maxDepth:
		err = fmt.Errorf("%s is nested over %d deep; does its type contain itself?", path, maxDepth)
	case ok && length > 0, of.Kind() == reflect.Struct && length > 0:
		err = fmt.Errorf("%s has a len tag, which is for slices and strings", path)
	case ok && scalar.form == boolean:
	case ok:
		if err = t.describeNumber(scalar.form, tag); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	case of.Kind() == reflect.String:
		if t.Len = length; length == 0 {
			t.Len = defaultText
		}
	case of.Kind() == reflect.Array:
		t.Len, tag.length = of.Len(), length
		t.Of, err = describe(of.Elem(), path+"[]", tag, depth+1)
	case of.Kind() == reflect.Slice && length == 0:
		err = fmt.Errorf("%s is a slice without a bound; tag it as in `sync:\"len=8\"`", path)
	case of.Kind() == reflect.Slice:
		t.Len = length
		t.Of, err = describe(of.Elem(), path+"[]", tag, depth+1)
	case of.Kind() == reflect.Struct:
		t.Fields, err = describeFields(of, path, tag, depth)
	default:
		err = fmt.Errorf("%s has type %v, which cannot be synced; use numbers, booleans, strings, arrays, bounded slices "+
			"and structs, refer to an entity by its id, or tag the field `sync:\"nobody\"`", path, of)
	}
	return t, err
}

func describeFields(of reflect.Type, path string, inherited tag, depth int) (fields []*Type, err error) {
	exported := false
	for field := range of.Fields() {
		path := path + "." + field.Name
		text, tagged := field.Tag.Lookup("sync")
		if !tagged && meantTag.MatchString(string(field.Tag)) { // passing over it could publish a secret
			return nil, fmt.Errorf("the tag of %s is malformed; write it as in `json:\"gold\" sync:\"owner\"`", path)
		}
		tag, err := parseTag(text, inherited)
		if err != nil {
			return nil, fmt.Errorf("the sync tag of %s: %w", path, err)
		}
		reachable := field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct
		exported = exported || reachable
		own, _ := parseTag(text, noTag)
		switch kind := field.Type.Kind(); {
		case tag.nobody && tag.position && own.position:
			return nil, fmt.Errorf("%s is a position, so everyone must see it", path)
		case tag.nobody, !reachable && !tagged:
			continue
		case !reachable:
			return nil, fmt.Errorf("%s has a sync tag but is not exported", path)
		case own.quantises() && (kind == reflect.String || kind < reflect.Float32):
			return nil, fmt.Errorf("%s has type %v; step, bits and angle are for floats", path, field.Type)
		}
		t, err := describe(field.Type, path, tag, depth+1)
		if err != nil {
			return nil, err
		}
		t.Name, t.See, t.index = field.Name, tag.see, field.Index[0]
		fields = append(fields, t)
	}
	if depth > 0 && of.NumField() > 0 && !exported { // such as time.Time, which would arrive empty
		return nil, fmt.Errorf("%s has type %v, which has no exported field to sync; tag it `sync:\"nobody\"` if it stays on the node", path, of)
	}
	return fields, nil
}

var (
	noTag    tag
	meantTag = regexp.MustCompile(`(?i)\bsync\s*[:=]`)
)

func (t *Type) describeNumber(form form, tag tag) error {
	t.Min, t.Max, t.Position = tag.min, tag.max, tag.position
	t.Smooth = !tag.snap && (form == float || tag.position)
	bounded := t.Min != nil && t.Max != nil
	switch {
	case bounded && *t.Min >= *t.Max:
		return errors.New("min must be below max")
	case form == unsigned && (t.Max != nil && *t.Max < 0):
		return errors.New("max is below zero, and the number is unsigned")
	case form != float:
	case tag.angle && (tag.step != 0 || t.Min != nil || t.Max != nil || tag.position):
		return errors.New("an angle takes bits, and no step, min, max or position")
	case tag.angle:
		if t.Turn = 1 << tag.bits; tag.bits == 0 {
			t.Turn = 1 << defaultAngleBits
		}
		t.Step = 2 * math.Pi / float64(t.Turn)
	case tag.bits != 0 && (tag.step != 0 || !bounded):
		return errors.New("bits needs both min and max, and no step")
	case tag.bits != 0:
		t.Step = (*t.Max - *t.Min) / float64(int(1)<<tag.bits-1)
	default:
		t.Step = tag.step
	}
	if low, high := t.stepRange(); t.Step > 0 && low > high {
		return errors.New("no multiple of step lies between min and max")
	}
	return nil
}
