package bridge

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestBreaker(t *testing.T) {
	var b breaker
	var tried []int
	for _, minute := range []int{0, 1, 5, 6, 7, 8, 11, 12} {
		err := b.try(time.Unix(int64(60*minute), 0), func() error { tried = append(tried, minute); return errors.ErrUnsupported })
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("at minute %d: %v", minute, err)
		}
	}
	if want := []int{0, 1, 5, 6, 7, 12}; !slices.Equal(tried, want) {
		t.Errorf("tried at %v, want %v", tried, want)
	}
}
