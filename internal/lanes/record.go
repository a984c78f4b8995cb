package lanes

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// RecordTime returns a record's RFC 3339 timestamp, or now if it has none.
func RecordTime(stamp gjson.Result, now time.Time) time.Time {
	if t, err := time.Parse(time.RFC3339Nano, stamp.Str); err == nil {
		return t
	}
	return now
}

// JoinText returns a value that is either a string or a list of strings or of
// blocks with a "text" field.
func JoinText(value gjson.Result, separator string) string {
	if !value.IsArray() {
		return value.Str
	}
	var parts []string
	for _, block := range value.Array() {
		if block.IsObject() {
			block = block.Get("text")
		}
		if block.Str != "" {
			parts = append(parts, block.Str)
		}
	}
	return strings.Join(parts, separator)
}

// ToolInput is the part of a tool's input that says what it does: a command, a
// path, or failing those all of it.
func ToolInput(input gjson.Result) string {
	return cmp.Or(input.Get("command").Str, input.Get("file_path").Str, input.Get("filePath").Str, input.Raw)
}
