package cli

import (
	"fmt"
	"strings"
	"testing"

	"shed-ext-rc/internal/wire"
)

func TestAnswersTo(t *testing.T) {
	options := []wire.Option{{Label: "Red"}, {Label: "1"}, {Label: "a, b"}}
	one, many := wire.Question{Options: options}, wire.Question{Options: options, Multiple: true}
	for _, c := range []struct {
		questions     []wire.Question
		choices, want string
	}{
		{[]wire.Question{one}, "red", `[["Red"]]`},
		{[]wire.Question{one}, "1", `[["1"]]`},
		{[]wire.Question{one}, "3", `[["a, b"]]`},
		{[]wire.Question{one}, "my own, thanks", `[["my own, thanks"]]`},
		{[]wire.Question{one}, "my|own", `[]`},
		{[]wire.Question{one}, "4", `[]`},
		{[]wire.Question{many}, "red|3", `[["Red" "a, b"]]`},
		{[]wire.Question{many, many}, "a, b|red, 2", `[["a, b"] ["Red" "1"]]`},
	} {
		answers, err := answersTo(wire.Inquiry{Questions: c.questions}, strings.Split(c.choices, "|"))
		if got := fmt.Sprintf("%q", answers); got != c.want || (err != nil) != (answers == nil) {
			t.Errorf("%s: got %s and %v, want %s", c.choices, got, err, c.want)
		}
	}
}
