package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxFileSize holds a thousand queues with every key written out and commented.
const maxFileSize = 1 << 20

// Load reads and parses the file at path.
func Load(path string) (Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return Config{}, fmt.Errorf("configuration: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return Config{}, fmt.Errorf("configuration: %w", err)
	}
	return Parse(path, data)
}

// Parse reads a configuration, fills in the defaults and validates it. The error
// lists all that is wrong, one problem to a line, as NAME:LINE: KEY: TEXT.
func Parse(name string, data []byte) (Config, error) {
	if len(data) > maxFileSize {
		return Config{}, fmt.Errorf("%s: the file is larger than the limit of %d bytes", name, maxFileSize)
	}
	d := decoder{lines: map[string]int{}, unread: map[string]bool{}}
	text := plainText(data, &d.found)
	if len(d.found) > 0 {
		return Config{}, d.found.err(name)
	}
	c := Default()
	if root, ok := readYAML(text, &d.found); ok {
		d.decode("", root, reflect.ValueOf(&c).Elem())
		c.check(d.impossible)
	}
	if err := d.found.err(name); err != nil {
		return Config{}, err
	}
	return c, nil
}

// decoder lays values over the defaults, by the yaml tags of the configuration's
// types. Unlike the library's own, it goes on after an error and remembers lines.
type decoder struct {
	found  problems
	lines  map[string]int  // where each key was set
	unread map[string]bool // keys that have been reported already
}

// impossible reports a value at its line, or a default at the line of its section.
func (d *decoder) impossible(key, text string) {
	line := 0
	for at := key; ; at = at[:max(0, strings.LastIndexAny(at, ".["))] {
		if d.unread[at] {
			return
		}
		if line == 0 {
			line = d.lines[at]
		}
		if at == "" {
			break
		}
	}
	d.found.add(line, key, "%s", text)
}

func (d *decoder) decode(key string, v value, into reflect.Value) {
	d.lines[key] = v.line
	var err error
	switch into.Kind() {
	case reflect.Struct:
		err = d.section(key, v, into)
	case reflect.Slice:
		err = d.list(key, v, into)
	default:
		if settings, ok := into.Addr().Interface().(*Settings); ok {
			err = settings.decode(v)
		} else {
			err = decodeScalar(v, into)
		}
	}
	if err != nil {
		d.unread[key] = true
		d.found.add(v.line, key, "%v %v", v, err)
	}
}

func (d *decoder) section(key string, v value, into reflect.Value) error {
	known := keysOf(into.Type())
	if v.kind != mapping && v.kind != empty {
		return fmt.Errorf("is not a section; write KEY: VALUE, with the keys %s", strings.Join(known, ", "))
	}
	for _, child := range v.children {
		if i := slices.Index(known, child.key); i >= 0 {
			d.decode(join(key, child.key), child, into.Field(i))
			continue
		}
		if key == "" && strings.HasPrefix(child.key, "x-") {
			continue // a place for anchors
		}
		fix := "the keys here are " + strings.Join(known, ", ")
		if homes := homesOf(child.key, "", reflect.TypeFor[Config]()); len(homes) > 0 {
			fix = "it belongs " + strings.Join(homes, " or ") + ", so check its indentation"
		} else if meant := nearest(child.key, known); meant != "" {
			fix = "did you mean " + meant + "?"
			if !slices.ContainsFunc(v.children, func(c value) bool { return c.key == meant }) {
				d.unread[join(key, meant)] = true
			}
		}
		d.found.add(child.line, key, "unknown key %s; %s", quote(child.key), fix)
	}
	return nil
}

func (d *decoder) list(key string, v value, into reflect.Value) error {
	if v.kind != list && v.kind != empty {
		return errors.New(`is not a list; start each item with "- ", or put the items in [brackets]`)
	}
	for i, child := range v.children {
		element := reflect.New(into.Type().Elem()).Elem()
		if q, ok := element.Addr().Interface().(*Queue); ok {
			*q = DefaultQueue("", "")
			q.UseRating(cmp.Or(child.at("rating").at("system").text, Elo))
		}
		d.decode(item(key, i), child, element)
		into.Set(reflect.Append(into, element))
	}
	return nil
}

// decodeScalar goes by the type that the key needs, not by YAML's guess, so that
// a queue may be named 007 or no.
func decodeScalar(v value, into reflect.Value) error {
	number, err := strconv.ParseFloat(strings.ReplaceAll(v.text, "_", ""), 64)
	isNumber := err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
	switch {
	case into.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(v.text)
		if err != nil && isNumber {
			return fmt.Errorf("has no unit; write %[1]sms, %[1]ss, %[1]sm or %[1]sh", decimal(number))
		} else if err != nil {
			return errors.New("is not a duration; use the units ms, s, m and h, as in 1.5s or 720h")
		}
		into.SetInt(int64(duration))
	case into.CanInt():
		// A point is refused even in 100.000, which some write for a hundred thousand.
		if !isNumber || number != math.Trunc(number) || strings.Contains(v.text, ".") {
			return errors.New("is not a whole number; write digits alone")
		} else if math.Abs(number) > math.MaxInt32 {
			return fmt.Errorf("is out of range; no whole number here is beyond %d", math.MaxInt32)
		}
		into.SetInt(int64(number))
	case into.CanFloat():
		if !isNumber {
			return errors.New("is not a finite number; write one such as 100 or 12.5")
		}
		into.SetFloat(number)
	case into.Kind() == reflect.Bool:
		word := strings.ToLower(v.text)
		if !slices.Contains([]string{"true", "yes", "on", "false", "no", "off"}, word) {
			return errors.New("is neither true nor false; write one of the two")
		}
		into.SetBool(word == "true" || word == "yes" || word == "on")
	case v.kind != scalar:
		return errors.New("is not a name; write one word")
	default:
		into.SetString(v.text)
	}
	return nil
}

// keysOf lists a section's keys in the order of its fields.
func keysOf(section reflect.Type) []string {
	var keys []string
	for field := range section.Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	return keys
}

// homesOf names the sections, from t downwards, that have the key.
func homesOf(key, name string, t reflect.Type) []string {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var homes []string
	for i, own := range keysOf(t) {
		if own == key && name == "" {
			homes = append(homes, "at the top level")
		} else if own == key {
			homes = append(homes, "under "+name)
		}
		homes = append(homes, homesOf(key, own, t.Field(i).Type)...)
	}
	return homes
}

func join(section, key string) string { return strings.TrimPrefix(section+"."+key, ".") }
