package userfile

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"slices"

	"github.com/tailscale/hujson"

	"shed-ext-rc/internal/text"
)

// encode returns value as a syntax tree without whitespace.
func encode(value any) (hujson.ValueTrimmed, error) {
	var buf bytes.Buffer
	if err := text.WriteJSON(&buf, value); err != nil {
		return nil, err
	}
	tree, err := hujson.Parse(buf.Bytes())
	return tree.Value, err
}

// decode returns what a syntax tree means, with its numbers unrounded.
func decode(v hujson.ValueTrimmed) (value any) {
	dec := json.NewDecoder(bytes.NewReader(hujson.Value{Value: v}.Pack()))
	dec.UseNumber()
	_ = dec.Decode(&value) // every tree here came from valid JSON
	return value
}

// equal compares decoded values. Numbers compare exactly, by value: 1.0 is 1.
func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && (a == b || sameNumber(a, b))
	}
	return a == b
}

func sameNumber(a, b json.Number) bool {
	x, okX := new(big.Rat).SetString(a.String())
	y, okY := new(big.Rat).SetString(b.String())
	return okX && okY && x.Cmp(y) == 0
}
