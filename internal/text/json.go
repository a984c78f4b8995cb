package text

import (
	"encoding/json"
	"io"
)

// WriteJSON writes v as one line, with text left as readable as JSON allows.
func WriteJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
