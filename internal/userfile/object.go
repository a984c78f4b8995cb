package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// An Object is a JSON object in the file that [EditJSON] is editing. Of
// duplicate keys the last one counts, as in JavaScript.
type Object struct {
	node   *hujson.Object
	outer  layout // of the container that holds node
	setErr *error // shared by the whole file
}

// Has reports whether key is present, even if its value is null.
func (o Object) Has(key string) bool {
	return o.find(key) != nil
}

// Get decodes the value of key as [json.Unmarshal] does. It reports false if
// the value is absent, null or of another type.
func (o Object) Get(key string, into any) bool {
	v := o.find(key)
	return v != nil && v.Value.Kind() != 'n' && json.Unmarshal(v.Pack(), into) == nil
}

// Set gives key a value, unless it has an equal one, however spelled. A value
// that cannot be encoded makes [EditJSON] fail.
func (o Object) Set(key string, value any) {
	v, err := encode(value)
	if err != nil {
		*o.setErr = errors.Join(*o.setErr, fmt.Errorf("set %q: %w", key, err))
		return
	}
	switch old := o.find(key); {
	case old == nil:
		o.add(key, v)
	case !equal(decode(old.Value), decode(v)):
		o.layout().format(v)
		old.Value = v
	}
}

// Object returns the object at key, which it creates if key is absent.
func (o Object) Object(key string) (Object, error) {
	node, ok := o.findOrAdd(key, new(hujson.Object)).(*hujson.Object)
	if !ok {
		return Object{}, fmt.Errorf("%q is not an object", key)
	}
	return Object{node: node, outer: o.layout(), setErr: o.setErr}, nil
}

// Append adds value to the array at key, which it creates if key is absent.
func (o Object) Append(key string, value any) error {
	v, err := encode(value)
	if err != nil {
		return fmt.Errorf("append to %q: %w", key, err)
	}
	array, ok := o.findOrAdd(key, new(hujson.Array)).(*hujson.Array)
	if !ok {
		return fmt.Errorf("%q is not an array", key)
	}
	o.layout().addElement(array, v)
	return nil
}

func (o Object) find(key string) *hujson.Value {
	quoted := hujson.String(key)
	for i, m := range slices.Backward(o.node.Members) {
		// Decoding is slow, and only a name with escapes needs it.
		name := m.Name.Value.(hujson.Literal)
		if bytes.Equal(name, quoted) || bytes.ContainsRune(name, '\\') && name.String() == key {
			return &o.node.Members[i].Value
		}
	}
	return nil
}

func (o Object) findOrAdd(key string, empty hujson.ValueTrimmed) hujson.ValueTrimmed {
	if v := o.find(key); v != nil {
		return v.Value
	}
	o.add(key, empty)
	return empty
}

func (o Object) add(key string, v hujson.ValueTrimmed) {
	o.outer.addMember(o.node, hujson.String(key), v)
}

func (o Object) layout() layout {
	return o.outer.inObject(o.node)
}
