package userfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func set(key string, value any) func(Object) error {
	return func(root Object) error {
		root.Set(key, value)
		return nil
	}
}

func push(key string, value any) func(Object) error {
	return func(root Object) error { return root.Append(key, value) }
}

func within(key string, edit func(Object) error) func(Object) error {
	return func(root Object) error {
		child, err := root.Object(key)
		if err != nil {
			return err
		}
		return edit(child)
	}
}

func TestEditJSON(t *testing.T) {
	for _, tt := range []struct {
		name, in string
		edit     func(Object) error
		want     string
	}{
		{"empty", "", set("a", 1), "{\n  \"a\": 1\n}\n"},
		{"blank", "\uFEFF \r\n", set("a", 1), "\uFEFF{\r\n  \"a\": 1\r\n}\r\n"},
		{
			"spelling", `{"z":1.50e3,"\u00e9":"\/","n":12345678901234567890}`, set("a", "<&>"),
			`{"z":1.50e3,"\u00e9":"\/","n":12345678901234567890,"a":"<&>"}`,
		},
		{
			"tabs, CRLF and BOM", "\uFEFF{\r\n\t\"a\": 1\r\n}\r\n", within("b", push("c", 2)),
			"\uFEFF{\r\n\t\"a\": 1,\r\n\t\"b\": {\r\n\t\t\"c\": [\r\n\t\t\t2\r\n\t\t]\r\n\t}\r\n}\r\n",
		},
		{"one line", `{ "a": 1 }`, set("b", map[string]any{"c": []int{1, 2}}), `{ "a": 1, "b": {"c": [1, 2]} }`},
		{"one-line array", "{\n  \"a\": [1]\n}", push("a", 2), "{\n  \"a\": [1, 2]\n}"},
		{"after a blank line", "{\n \"a\": 1,\n\n \"b\": 2\n}", set("c", 3), "{\n \"a\": 1,\n\n \"b\": 2,\n \"c\": 3\n}"},
		{"replace in place", `{"a" : 1 , "b":2}`, set("a", nil), `{"a" : null , "b":2}`},
		{"beyond float64", `{"a":9007199254740993}`, set("a", int64(9007199254740992)), `{"a":9007199254740992}`},
		{"duplicate key", `{"a":1,"\u0061":2}`, set("a", 1), `{"a":1,"\u0061":1}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			path := tempFile(t, tt.in)
			must(t, EditJSON(t.Context(), path, tt.edit))
			wantContent(t, path, tt.want)
		})
	}
}

func TestEditJSONCreatesOnlyOnAChange(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "settings.json")
	must(t, EditJSON(t.Context(), path, func(Object) error { return nil }))
	wantEntries(t, dir)
	must(t, EditJSON(t.Context(), path, set("a", true)))
	wantContent(t, path, "{\n  \"a\": true\n}\n")
	wantMode(t, path, 0o600)
}

func TestEditJSONLeavesUntouched(t *testing.T) {
	for _, tt := range []struct {
		name, in string
		edit     func(Object) error
		wantErr  string
	}{
		{"equal value", `{"a": {"y":1.0, "x":["\u0041"]}}`, set("a", map[string]any{"x": []string{"A"}, "y": 1}), ""},
		{"comment", "{\n// mine\n}", set("a", 1), "malformed JSON on line 2"},
		{"trailing comma", `{"a":1,}`, set("a", 2), "malformed JSON"},
		{"UTF-16", "\xff\xfe{\x00}\x00", set("a", 1), "save it as UTF-8"},
		{"truncated", `{"a":`, set("a", 1), "unexpected end"},
		{"trailing garbage", `{} {}`, set("a", 1), "after top-level value"},
		{"array", `[]`, set("a", 1), "not a JSON object"},
		{"null", `null`, set("a", 1), "not a JSON object"},
		{"member is no object", `{"a":null}`, within("a", set("b", 1)), `"a" is not an object`},
		{"member is no array", `{"a":{}}`, push("a", 1), `"a" is not an array`},
		{"Set cannot encode", `{}`, within("a", set("b", func() {})), "unsupported type"},
		{"Append cannot encode", `{}`, push("a", func() {}), "unsupported type"},
		{"edit fails late", `{}`, within("a", func(Object) error { return errors.New("boom") }), "boom"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			path := tempFile(t, tt.in)
			before := stat(t, path)
			err := EditJSON(t.Context(), path, tt.edit)
			if tt.wantErr == "" {
				must(t, err)
			} else if msg := fmt.Sprint(err); !strings.Contains(msg, path) || !strings.Contains(msg, tt.wantErr) {
				t.Errorf("error = %v, want the path and %q", err, tt.wantErr)
			}
			if !os.SameFile(before, stat(t, path)) {
				t.Error("the file was replaced")
			}
			wantContent(t, path, tt.in)
			wantEntries(t, filepath.Dir(path), filepath.Base(path))
		})
	}
}

func TestHasAndGet(t *testing.T) {
	path := tempFile(t, `{"twice":"first","twice":"last","number":1,"null":null}`)
	must(t, EditJSON(t.Context(), path, func(root Object) error {
		for key, want := range map[string]string{"twice": "last", "number": "", "null": "", "absent": ""} {
			var got string
			if ok := root.Get(key, &got); got != want || ok != (want != "") {
				t.Errorf("Get(%q) = %q, %v", key, got, ok)
			}
			if has := root.Has(key); has != (key != "absent") {
				t.Errorf("Has(%q) = %v", key, has)
			}
		}
		return nil
	}))
}

func TestEditJSONWaitsForTheLock(t *testing.T) {
	path := tempFile(t, "{}")
	unlock, err := Lock(t.Context(), path+".shed-ext-rc.lock")
	must(t, err)
	defer unlock()
	if err := EditJSON(briefly(t), path, set("a", 1)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("EditJSON = %v, want the deadline", err)
	}
}

func TestEditJSONInAReadOnlyDirectory(t *testing.T) {
	path := tempFile(t, `{"a":1}`)
	must(t, os.Chmod(filepath.Dir(path), 0o500))
	defer func() { _ = os.Chmod(filepath.Dir(path), 0o700) }()
	must(t, EditJSON(t.Context(), path, set("a", 1)))

	var want error // root writes anywhere
	if os.Geteuid() != 0 {
		want = fs.ErrPermission
	}
	if err := EditJSON(t.Context(), path, set("a", 2)); !errors.Is(err, want) {
		t.Errorf("EditJSON = %v, want %v", err, want)
	}
}

func TestConcurrentEditsThroughASymlink(t *testing.T) {
	target := tempFile(t, `{"mine": 1}`)
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(target, link))
	var wg sync.WaitGroup
	for i := range 20 {
		for _, path := range []string{link, target} {
			wg.Go(func() {
				if err := EditJSON(t.Context(), path, set(fmt.Sprint(path, i), i)); err != nil {
					t.Error(err)
				}
			})
		}
	}
	wg.Wait()

	data, err := os.ReadFile(target)
	must(t, err)
	var got map[string]int
	must(t, json.Unmarshal(data, &got))
	if len(got) != 41 {
		t.Errorf("%d of 41 keys survived: %s", len(got), data)
	}
	wantEntries(t, filepath.Dir(link), "link")
	wantEntries(t, filepath.Dir(target), "settings.json")
}

func TestEditJSONIsLinear(t *testing.T) {
	perByte := func(size int) float64 {
		var b strings.Builder
		b.WriteString(`{"projects": {"first": {}`)
		for b.Len() < size {
			fmt.Fprintf(&b, ",\n  \"/src/%d\": {\"history\": [1, %q]}", b.Len(), strings.Repeat("x", 200))
		}
		b.WriteString("}}")
		start := time.Now()
		got, _, err := apply([]byte(b.String()), within("projects", within("first", set("a", 1))))
		took := time.Since(start)
		must(t, err)
		if string(got) != strings.Replace(b.String(), "{}", "{\n    \"a\": 1\n  }", 1) {
			t.Errorf("wrong edit of %d bytes: %.80q", size, got)
		}
		return float64(took) / float64(size)
	}
	// Quadratic work would cost 100 times more per byte.
	if ratio := perByte(20<<20) / perByte(200<<10); ratio > 25 {
		t.Errorf("a byte of a 20 MB file costs %.0f times one of a 200 kB file", ratio)
	}
}
