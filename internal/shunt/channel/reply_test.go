package channel

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func FuzzReply(f *testing.F) {
	const marker = "MARK"
	for cut := range uint(24) {
		f.Add("a\xff\xffMA", "R\xff", cut)
	}
	f.Fuzz(func(t *testing.T, first, second string, cut uint) {
		if strings.Contains(first+second, marker) {
			return
		}
		stream := first + "\xff" + marker + "\n" + second + "\xff" + marker + "42\n"
		at := int(cut % uint(len(stream)))
		var output strings.Builder
		status, err := newReply(io.MultiReader(strings.NewReader(stream[:at]), strings.NewReader(stream[at:])), marker).copyTo(&output)
		if output.String() != first+second || status != 42 || err != nil {
			t.Errorf("got %q, %d, %v", &output, status, err)
		}
		if _, err := newReply(strings.NewReader(stream[:at]), marker).copyTo(nil); !errors.Is(err, ErrLost) {
			t.Errorf("a cut reply gave %v", err)
		}
	})
}
