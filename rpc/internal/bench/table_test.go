package bench

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gatepost/rpc/internal/agenttest"
)

var table = flag.Bool("table", false, "print each result as a row of a Markdown table")

func TestMain(m *testing.M) { agenttest.Main(m) }

// trial does a job once, checks the result and returns how long the job took.
type trial func(b *testing.B) time.Duration

// floor is what a case is compared with.
type floor struct {
	name string
	run  trial
}

// noAim marks a case that has no target ratio.
const noAim = 0

// compare makes one row. aim is the highest ratio that meets the target.
func compare(b *testing.B, name string, aim float64, base floor, subject trial) {
	b.Run(name, func(b *testing.B) {
		const fewest = 5
		var times, floors []time.Duration
		round := func() { floors, times = append(floors, base.run(b)), append(times, subject(b)) }
		round() // fills the caches, and does not count
		times, floors = nil, nil
		for b.Loop() {
			round()
		}
		for len(times) < fewest {
			round()
		}
		took, least := median(times), median(floors)
		ratio := float64(took) / float64(least)
		b.ReportMetric(float64(took), "ns/op")
		b.ReportMetric(float64(least), "floor-ns/op")
		b.ReportMetric(ratio, "x-floor")
		row(b, duration(took), base.name+": "+duration(least), digits(ratio)+"x", verdict(ratio, aim, "x"))
	})
}

func median(all []time.Duration) time.Duration {
	slices.Sort(all)
	return all[len(all)/2]
}

func timed(job func()) time.Duration {
	began := time.Now()
	job()
	return time.Since(began)
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func verdict(got, aim float64, unit string) string {
	switch {
	case aim == noAim:
		return ""
	case got > aim:
		return fmt.Sprintf("%.3g%s, missed", aim, unit)
	}
	return fmt.Sprintf("%.3g%s", aim, unit)
}

// digits gives three significant digits, and no exponent.
func digits(n float64) string {
	if n >= 100 {
		return fmt.Sprintf("%.0f", n)
	}
	return fmt.Sprintf("%#.3g", n)
}

func duration(d time.Duration) string {
	switch {
	case d < time.Microsecond:
		return fmt.Sprint(d.Nanoseconds(), " ns")
	case d < time.Millisecond:
		return digits(d.Seconds()*1e6) + " µs"
	}
	return digits(d.Seconds()*1e3) + " ms"
}

// row prints the cells after the name of the running benchmark.
func row(b *testing.B, cells ...string) {
	if *table {
		heading()
		group, name, _ := strings.Cut(strings.TrimPrefix(b.Name(), "Benchmark"), "/")
		fmt.Printf("| %s: %s | %s |\n", group, strings.NewReplacer("/", ", ", "_", " ").Replace(name), strings.Join(cells, " | "))
	}
}

var heading = sync.OnceFunc(func() {
	fmt.Printf("%s, %d cores, %s of memory, %s/%s, %s\n\n", procField("cpuinfo", "model name"), runtime.NumCPU(),
		digits(procKB("meminfo", "MemTotal")/(1<<20))+" GiB", runtime.GOOS, runtime.GOARCH, runtime.Version())
	fmt.Print("| case | time | floor | ratio | aim |\n|---|--:|---|--:|---|\n")
})

// procField reads one "key: value" line of a file in /proc. It is empty where there is none.
func procField(file, key string) string {
	text, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procKB(file, key string) (kb float64) {
	_, _ = fmt.Sscan(procField(file, key), &kb)
	return kb
}
