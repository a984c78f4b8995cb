package bridge

import (
	"testing"
	"time"
)

func TestARecentValueExpires(t *testing.T) {
	var r recent[int]
	start, reads := time.Now(), 0
	for i, want := range []int{1, 1, 2, 2} {
		if got := r.get(start.Add(time.Duration(i)*recentFor/2), func() int { reads++; return reads }); got != want {
			t.Errorf("call %d gave read %d, want %d", i, got, want)
		}
	}
}
