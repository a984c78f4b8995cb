package userfile

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Random edits are made both to a formatted document and to a plain model.
// The result must be, byte for byte, the model in the same format.
func TestEditsMatchAModel(t *testing.T) {
	for seed := range uint64(2000) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		indent := pick(g, "", " ", "  ", "    ", "\t")
		newline, bom := pick(g, "\n", "\r\n"), pick(g, "", "\uFEFF")
		render := func(model any) string {
			var b strings.Builder
			enc := json.NewEncoder(&b)
			enc.SetEscapeHTML(false)
			enc.SetIndent("", indent)
			must(t, enc.Encode(model))
			return bom + strings.ReplaceAll(b.String(), "\n", newline)
		}

		model := g.object(3)
		model[g.key()] = g.value(3) // an empty root would show no style
		before := render(model)
		got, changed, err := apply([]byte(before), func(root Object) error {
			for range g.IntN(6) {
				g.edit(t, root, model)
			}
			return nil
		})
		must(t, err)
		want := render(model)
		if diff := cmp.Diff(want, string(got)); diff != "" || changed != (want != before) {
			t.Fatalf("seed %d: changed = %v (-want +got):\n%s", seed, changed, diff)
		}
	}
}

type generator struct {
	*rand.Rand
	keys []string
}

func pick[T any](g *generator, choices ...T) T {
	return choices[g.IntN(len(choices))]
}

// key returns a key that sorts after all before it, so the order in which
// encoding/json writes a map is the order of insertion.
func (g *generator) key() string {
	key := fmt.Sprintf("%04d%s", len(g.keys), pick(g, "", `"`, `\`, "é", "/~", "\n"))
	g.keys = append(g.keys, key)
	return key
}

func (g *generator) object(depth int) map[string]any {
	object := map[string]any{}
	for range g.IntN(4) {
		object[g.key()] = g.value(depth - 1)
	}
	return object
}

func (g *generator) value(depth int) any {
	switch kind := g.IntN(3); {
	case depth > 0 && kind == 0:
		return g.object(depth)
	case depth > 0 && kind == 1:
		array := []any{}
		for range g.IntN(3) {
			array = append(array, g.value(depth-1))
		}
		return array
	}
	return json.RawMessage(pick(g, `null`, `true`, `-0.10`, `1E400`, `12345678901234567890`, `"<\/\u00e9\ud800>"`, `"// ,}"`))
}

// edit makes one random change, at any depth, to both o and its model.
func (g *generator) edit(t *testing.T, o Object, model map[string]any) {
	var keys []string
	for _, key := range g.keys {
		if _, ok := model[key]; ok {
			keys = append(keys, key)
		}
	}
	key := pick(g, append(keys, g.key())...)
	if !o.Has(key) {
		model[key] = pick[any](g, nil, []any{}, map[string]any{})
	}
	switch old := model[key].(type) {
	case map[string]any:
		child, err := o.Object(key)
		must(t, err)
		g.edit(t, child, old)
	case []any:
		value := g.value(2)
		must(t, o.Append(key, value))
		model[key] = append(old, value)
	default:
		model[key] = g.value(2)
		o.Set(key, model[key])
	}
}
