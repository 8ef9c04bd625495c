// Command bench measures each interface of mailknock beside a yardstick, and prints
// the figures of docs/performance.md. It runs on Linux, at the top of the checkout,
// and talks only to loopback.
//
// It builds the programs (lab.go) and runs the parts below, each from a file of
// its name. A part runs its contestants in interleaved rounds (rounds.go) and
// returns rows (table.go). A wrong answer ends the run with status 1; a missed
// target is only printed.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"time"
)

var (
	long    = flag.Bool("long", false, "add 200,000 rows with mailbox checks, 20,000 at the default pace, and the million-row job at depth mailbox")
	quick   = flag.Bool("quick", false, "one round at a twentieth of the sizes, to see that all still runs")
	earlier = flag.String("earlier", "", "an earlier release's mailknock `program`, for the part of that name")
	seed    = flag.Uint64("seed", 42, "of the generated lists")
)

type part struct {
	name, about string
	measure     func() []row
}

var parts = []part{
	{"typescript", "verify_email over HTTP, beside the TypeScript SDK (needs Node)", measureTypeScript},
	{"calls", "the newer protocol, stdio and REST, beside a bare handler", measureCalls},
	{"earlier", "the CPU per call, beside the release that -earlier names", measureEarlier},
	{"mock", "1,000 callers through the mock backend", measureMock},
	{"library", "package verify at depth syntax", measureLibrary},
	{"start", "mailknock check, from start to exit", measureStart},
	{"files", "bulk at depth syntax, in CSV and XLSX", measureFiles},
	{"batch", "1,000 addresses in one call", measureBatch},
	{"lists", "mailbox checks through bulk, a job and a second mailknock", measureLists},
	{"reuse", "the probes that remembered answers and history spare", measureReuse},
	{"history", "importing a million events, and checking with them", measureHistory},
	{"job", "a server while it runs a million rows", measureJob},
}

func main() {
	log.SetFlags(0)
	flag.Usage = usage
	flag.Parse()
	chosen := choose(flag.Args())

	openLab()
	defer closeLab()
	fmt.Print(tableHead)
	for _, p := range chosen {
		start := time.Now()
		for _, r := range p.measure() {
			fmt.Println(r)
		}
		progress("%s took %.0f s", p.name, time.Since(start).Seconds())
		debug.FreeOSMemory() // or the next part would pay for collecting this one's lists
	}
}

func choose(names []string) (chosen []part) {
	if len(names) == 0 {
		return parts
	}
	for _, name := range names {
		at := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if at < 0 {
			log.Printf("There is no part %q.", name)
			usage()
			os.Exit(2)
		}
		chosen = append(chosen, parts[at])
	}
	return chosen
}

func usage() {
	log.Print("usage: go run ./bench [flags] [PART...]\n\nParts (the default is all):")
	for _, p := range parts {
		log.Printf("  %-12s%s", p.name, p.about)
	}
	log.Print("\nFlags:")
	flag.PrintDefaults()
}

// progress stays quiet on a terminal, where it would break up the table.
func progress(format string, args ...any) {
	if out, err := os.Stdout.Stat(); err == nil && out.Mode()&os.ModeCharDevice == 0 {
		log.Printf(format, args...)
	}
}

// sized is a size or a duration, cut down for -quick.
func sized[N int | time.Duration](full N) N {
	if *quick {
		return full / 20
	}
	return full
}
