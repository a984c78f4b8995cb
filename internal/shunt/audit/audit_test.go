package audit

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"shed-ext-rc/internal/shunt/config"
)

func TestTrimDropsTheOldestMonths(t *testing.T) {
	dir, padding := t.TempDir(), strings.Repeat("x", 300)
	old := fmt.Sprintf("2020-01-01 %s\n2020-02-20 %[1]s\nundated\n2020-03-05 kept\nundated\n2021-01-01 kept\n", padding)
	if err := os.WriteFile(Path(dir), []byte(old), 0o600); err != nil {
		t.Fatal(err)
	}
	Append(dir, &config.Config{TrimAtMB: 0.0005, DropMonths: 2}, "s", "h", "new")
	if records, _ := Last(dir, 9); len(records) != 3 || records[0] != "2020-03-05 kept\nundated\n" {
		t.Errorf("got %q", records)
	}
}

func TestTrimmingLosesNoConcurrentAppend(t *testing.T) {
	const writers, each = 4, 200
	dir := t.TempDir()
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for i := range each {
				Append(dir, &config.Config{TrimAtMB: 0.02, DropMonths: 2}, fmt.Sprint(writer), "h", fmt.Sprint(i))
			}
		})
	}
	all.Wait()
	records, _ := Last(dir, writers*each)
	if len(records) < 300 || len(records) == writers*each {
		t.Fatalf("%d records are left", len(records))
	}
	var later [writers]int
	for _, record := range slices.Backward(records) {
		var writer, i int
		_, _ = fmt.Sscanf(record[len(stampLayout):], " sid=%d host=h :: %d", &writer, &i)
		if later[writer]++; i != each-later[writer] {
			t.Fatalf("a record after %q is missing", record)
		}
	}
}
