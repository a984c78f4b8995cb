package userfile

import (
	"strings"

	"github.com/tailscale/hujson"
)

// A layout is the whitespace around the items of one object or array. It is
// read off the last item, so an addition looks like its neighbour. An empty
// container takes after the one that holds it.
type layout struct {
	gap   string // after a comma: a line break and indent, or only spaces
	step  string // one more level of indent
	colon string // after a colon
}

// lineBreak is the gap if items have a line each, and otherwise nothing.
func (l layout) lineBreak() string {
	if strings.Contains(l.gap, "\n") {
		return l.gap
	}
	return ""
}

// before returns the whitespace ahead of item i.
func (l layout) before(i int) hujson.Extra {
	if i == 0 {
		return hujson.Extra(l.lineBreak())
	}
	return hujson.Extra(l.gap)
}

// inEmpty returns the layout inside an item of l that has no items yet.
func (l layout) inEmpty() layout {
	if l.lineBreak() != "" {
		l.gap += l.step
	}
	return l
}

// inObject returns the layout inside object, an item of l.
func (l layout) inObject(object *hujson.Object) layout {
	n := len(object.Members)
	if n == 0 {
		return l.inEmpty()
	}
	last := object.Members[n-1]
	if colon := string(last.Value.BeforeExtra); !strings.Contains(colon, "\n") {
		l.colon = colon
	}
	return l.like(last.Name, n)
}

// inArray returns the layout inside array, an item of l.
func (l layout) inArray(array *hujson.Array) layout {
	n := len(array.Elements)
	if n == 0 {
		return l.inEmpty()
	}
	return l.like(array.Elements[n-1], n)
}

// like returns the layout inside an item of l, given the last of its n items.
func (l layout) like(last hujson.Value, n int) layout {
	gap := string(last.BeforeExtra)
	if i := strings.LastIndexByte(gap, '\n'); i >= 0 {
		gap = gap[len(strings.TrimSuffix(gap[:i], "\r")):] // without blank lines
		if step, ok := strings.CutPrefix(gap, l.gap); ok && l.lineBreak() != "" {
			l.step = step
		}
	} else if n == 1 {
		gap = l.colon // no comma to learn from
	}
	l.gap = gap
	return l
}

// addMember adds a member to object, an item of l.
func (l layout) addMember(object *hujson.Object, name, v hujson.ValueTrimmed) {
	inner, n := l.inObject(object), len(object.Members)
	if n == 0 {
		object.AfterExtra = hujson.Extra(l.lineBreak())
	}
	inner.format(v)
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: inner.before(n), Value: name},
		Value: hujson.Value{BeforeExtra: hujson.Extra(inner.colon), Value: v},
	})
}

// addElement adds an element to array, an item of l.
func (l layout) addElement(array *hujson.Array, v hujson.ValueTrimmed) {
	inner, n := l.inArray(array), len(array.Elements)
	if n == 0 {
		array.AfterExtra = hujson.Extra(l.lineBreak())
	}
	inner.format(v)
	array.Elements = append(array.Elements, hujson.Value{BeforeExtra: inner.before(n), Value: v})
}

// format lays out v as an item of l, by emptying it and adding its items back.
func (l layout) format(v hujson.ValueTrimmed) {
	switch v := v.(type) {
	case *hujson.Object:
		members := v.Members
		v.Members = nil
		for _, m := range members {
			l.addMember(v, m.Name.Value, m.Value.Value)
		}
	case *hujson.Array:
		elements := v.Elements
		v.Elements = nil
		for _, e := range elements {
			l.addElement(v, e.Value)
		}
	}
}
