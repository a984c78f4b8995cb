package bench

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

const mb = 1 << 20

// A row is one line of the table. A zero baseline, limit or gain means none.
type row struct {
	measure, unit  string
	baseline, ours float64
	// The target is for ours to be at most limit, and gain times under the baseline.
	limit, gain float64
}

var table []row

func report(b *testing.B, rows ...row) {
	table = append(table, rows...)
	b.ReportMetric(0, "ns/op") // it would include the set-up
	b.ReportMetric(rows[0].ours, rows[0].unit)
}

func printTable() {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', tabwriter.Debug)
	fmt.Fprintln(out, "\nmeasure\t baseline\t ours\t ratio\t target\t")
	for _, r := range table {
		baseline, ratio := "", ""
		if r.baseline > 0 {
			baseline, ratio = figure(r.baseline)+" "+r.unit, figure(r.baseline/r.ours)+"×"
		}
		target, verdict := r.judge()
		fmt.Fprintf(out, "%s\t %s\t %s %s\t %s\t %s\t %s\n", r.measure, baseline, figure(r.ours), r.unit, ratio, target, verdict)
	}
	must(out.Flush())
}

func (r row) judge() (target, verdict string) {
	var targets, missed []string
	if r.limit > 0 {
		targets = append(targets, fmt.Sprintf("%g %s", r.limit, r.unit))
	}
	if r.gain > 0 {
		targets = append(targets, fmt.Sprintf("%g×", r.gain))
	}
	if target = strings.Join(targets, ", "); target == "" {
		return "", ""
	}
	if r.limit > 0 && r.ours > r.limit {
		missed = append(missed, r.unit)
	}
	if r.baseline < r.gain*r.ours {
		missed = append(missed, "ratio")
	}
	if missed == nil {
		return target, "met"
	}
	return target, "MISSED (" + strings.Join(missed, ", ") + ")"
}

// figure keeps about three digits, without an exponent.
func figure(v float64) string {
	decimals := 3
	for size := math.Abs(v); size >= 1 && decimals > 0; size /= 10 {
		decimals--
	}
	return fmt.Sprintf("%.*f", decimals, v)
}

// A series holds samples, mostly in milliseconds.
type series []float64

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func (s *series) add(d time.Duration) { *s = append(*s, ms(d)) }

func (s series) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

func sample(n int, take func(i int) time.Duration) (s series) {
	for i := range n {
		s.add(take(i))
	}
	return s
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}
