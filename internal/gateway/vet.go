package gateway

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"
)

const (
	maxDepth = 10_000 // encoding/json's
	// maxValues has room for over 2000 sessions.
	maxValues = 50_000
)

// isJSON leaves to the faster check only what cannot be nested deeply, as that
// one recurses until the stack overflows.
func isJSON(data []byte) bool {
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxDepth {
		return json.Valid(data)
	}
	return gjson.ValidBytes(data)
}

// tooManyValues reports whether JSON is unsafe to decode: three bytes of it can
// make a session of hundreds.
func tooManyValues(data []byte) bool {
	if len(data) < maxValues {
		return false
	}
	commas, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			commas++
		}
	}
	return commas > maxValues
}
