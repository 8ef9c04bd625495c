package lists

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mailknock/mailknock/internal/sheet"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

const (
	forecastDomains = 200
	worthASurvey    = time.Minute // of probing
	lookupsAtOnce   = 512
)

// plan is the distinct addresses of a list, in the order of their domains.
type plan struct {
	list    *sheet.List
	sets    []rowSet
	known   []bool // by row: it will need no probe
	backlog map[string]int
}

// rowSet is the indexes of the rows that hold one address, in order.
type rowSet []int32

// newPlan takes in the rows that are wanted.
func newPlan(list *sheet.List, wanted func(sheet.Row) bool) *plan {
	type key struct {
		text   string
		domain int32 // where it starts in text
	}
	keys, order := make([]key, list.Len()), make([]int32, 0, list.Len())
	for i, row := range list.Rows() {
		if !wanted(row) {
			continue
		}
		text := address.Normalize(row.Address)
		if row.Known != nil { // never the same as a readable cell, or one with another fault
			text = "@\x00" + row.Known.Reason + row.Address
		}
		keys[i], order = key{text, int32(strings.LastIndexByte(text, '@') + 1)}, append(order, int32(i))
	}
	slices.SortFunc(order, func(a, b int32) int {
		x, y := keys[a], keys[b]
		if byDomain := strings.Compare(x.text[x.domain:], y.text[y.domain:]); byDomain != 0 {
			return byDomain
		}
		return cmp.Or(strings.Compare(x.text, y.text), cmp.Compare(a, b))
	})

	p := &plan{list: list, sets: make([]rowSet, 0, len(order)), known: make([]bool, list.Len())}
	for start, end := 0, 1; start < len(order); end++ {
		if end == len(order) || keys[order[end]].text != keys[order[start]].text {
			p.sets = append(p.sets, order[start:end])
			start = end
		}
	}
	// Within a domain, in the file's order: the alphabet would put like addresses, and so like answers, in runs.
	domain := func(set rowSet) string { return keys[set[0]].text[keys[set[0]].domain:] }
	for start, end := 0, 1; start < len(p.sets); end++ {
		if end == len(p.sets) || domain(p.sets[end]) != domain(p.sets[start]) {
			slices.SortFunc(p.sets[start:end], func(a, b rowSet) int { return cmp.Compare(a[0], b[0]) })
			start = end
		}
	}
	return p
}

func (p *plan) entry(set rowSet) entry {
	first := p.list.Row(int(set[0]))
	return entry{Address: first.Address, Rows: set, Known: p.known[set[0]], Marked: first.Marked}
}

// survey counts the addresses to probe at the biggest domains, for the forecast.
// If they would take long, it leaves out those that the Verifier already knows.
func (p *plan) survey(ctx context.Context, engine *Engine, options verify.Options) {
	if !probes(options.Depth) {
		return
	}
	p.countBacklog()
	if engine.forecast(ctx, p.backlog).Takes < worthASurvey {
		return
	}
	var lookups errgroup.Group
	lookups.SetLimit(lookupsAtOnce)
	for _, set := range p.sets {
		lookups.Go(func() error {
			_, p.known[set[0]], _ = engine.Verifier.Known(ctx, p.entry(set).Address, options)
			return nil
		})
	}
	_ = lookups.Wait()
	p.countBacklog()
}

func (p *plan) countBacklog() {
	counts := map[string]int{}
	for _, set := range p.sets {
		if e := p.entry(set); !e.Known {
			counts[domainOf(e.Address)]++
		}
	}
	p.backlog = biggestDomains(counts)
}

func probes(depth verify.Depth) bool {
	return depth != verify.DepthSyntax && depth != verify.DepthDomain
}

func biggestDomains(counts map[string]int) map[string]int {
	delete(counts, "")
	biggest := verify.Commonest(counts)
	backlog := map[string]int{}
	for _, domain := range biggest[:min(len(biggest), forecastDomains)] {
		backlog[domain] = counts[domain]
	}
	return backlog
}

// domainOf is empty for text that is no address.
func domainOf(text string) string {
	parsed, _ := address.Parse(address.Normalize(text))
	return parsed.ASCIIDomain
}
