package pool

import (
	"context"
	"slices"
	"time"
)

// Report is how things stand at one provider.
type Report struct {
	Name                  string
	Probes, Rows, Decided int     // in the last 24 hours
	Pauses                []Pause // in force

	Interval   time.Duration // from one probe to the next
	DailyLimit int           // zero if there is none
	ListLimit  int           // the probes that lists may make in 24 hours
	Lists      int           // that are waiting for it in this process
}

// Reports tells of each provider that any process has asked lately.
func (p *Pool) Reports(ctx context.Context) (map[string]Report, error) {
	records := map[string]record{}
	if p.config.Store != nil {
		stored, err := p.config.Store.Records(ctx)
		if err != nil {
			return nil, err
		}
		for name, encoded := range stored {
			records[name] = decodeRecord(encoded)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.config.Store == nil {
		for v := range p.providers.Values() {
			records[v.name] = v.record
		}
	}
	reports := make(map[string]Report, len(records))
	for name, r := range records {
		reports[name] = p.report(name, &r)
	}
	return reports, nil
}

// ReportsOf tells of these providers, whether or not they have been asked.
func (p *Pool) ReportsOf(ctx context.Context, names []string) (reports []Report) {
	var stored map[string][]byte
	if p.config.Store != nil && len(names) > 0 {
		stored, _ = p.config.Store.Records(ctx, names...) // if it fails, our own copies will do
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range names {
		v := p.providers.Get(name, func() *provider { return p.newProvider(name) })
		r := v.record
		if encoded, found := stored[name]; found {
			r = decodeRecord(encoded)
		}
		report := p.report(name, &r)
		for _, caller := range v.lists.children {
			report.Lists += caller.Value.(*lane).turns.Len()
		}
		reports = append(reports, report)
	}
	return reports
}

func (p *Pool) report(name string, r *record) Report {
	now := time.Now()
	used := r.usage(now)
	report := Report{
		Name: name, Probes: used.Probes, Rows: used.Rows, Decided: used.Decided,
		Pauses:   slices.DeleteFunc(slices.Clone(r.Pauses), func(pause Pause) bool { return !pause.holds(p.config.From, now) }),
		Interval: p.interval(r), ListLimit: p.dailyLimit(true),
	}
	if p.paced() {
		report.DailyLimit = max(p.config.DailyLimit, 0)
	}
	return report
}

// Resume ends a provider's pauses, for every process.
func (p *Pool) Resume(ctx context.Context, name string) error {
	now := time.Now()
	resume := func(r *record) { r.Blocks, r.Busy, r.Pauses, r.ResumedAt = nil, nil, nil, now }
	if p.config.Store != nil {
		err := p.config.Store.Update(ctx, []string{name}, func(_ string, stored []byte) []byte {
			r := decodeRecord(stored)
			resume(&r)
			return r.encode()
		})
		if err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	resume(&p.providers.Get(name, func() *provider { return p.newProvider(name) }).record)
	return nil
}
