package config

import (
	"reflect"
	"slices"
)

// Difference is how one configuration differs from an earlier one.
type Difference struct {
	// Added, Changed and Removed name queues.
	Added, Changed, Removed []string
	// Others names the keys beside queues whose values differ.
	Others []string
}

// Compare lists the differences in the order of the files.
func Compare(old, next *Config) (d Difference) {
	for _, q := range next.Queues {
		switch was := old.Queue(q.Name); {
		case was == nil:
			d.Added = append(d.Added, q.Name)
		case !reflect.DeepEqual(*was, q):
			d.Changed = append(d.Changed, q.Name)
		}
	}
	for _, q := range old.Queues {
		if next.Queue(q.Name) == nil {
			d.Removed = append(d.Removed, q.Name)
		}
	}
	for field, value := range reflect.ValueOf(*next).Fields() {
		if field.Name != "Queues" && !reflect.DeepEqual(value.Interface(), reflect.ValueOf(*old).FieldByIndex(field.Index).Interface()) {
			d.Others = append(d.Others, field.Tag.Get("yaml"))
		}
	}
	return d
}

// Queue returns the queue of that name, or nil.
func (c *Config) Queue(name string) *Queue {
	if i := slices.IndexFunc(c.Queues, func(q Queue) bool { return q.Name == name }); i >= 0 {
		return &c.Queues[i]
	}
	return nil
}
