package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/mailknock/mailknock/internal/reply"
	"github.com/mailknock/mailknock/internal/smtp"
	"github.com/mailknock/mailknock/verify/domains"
	"github.com/mailknock/mailknock/verify/live/internal/pool"
)

// Provider is how a mail provider has been asked in the last 24 hours, and what it has said.
type Provider struct {
	Name       string  `json:"name"`
	Probes     int     `json:"probes"`
	DailyLimit int     `json:"daily_limit,omitempty"` // zero if there is none
	Addresses  int     `json:"addresses"`
	Decided    int     `json:"decided"` // of those: valid or invalid
	Pauses     []Pause `json:"pauses,omitempty"`
}

// PercentDecided is the share of its addresses that came out valid or invalid.
func (p Provider) PercentDecided() int { return 100 * p.Decided / max(p.Addresses, 1) }

// Blocked reports whether it refuses us, and not merely one company that it hosts.
func (p Provider) Blocked() bool { return !p.BlockedUntil().IsZero() }

// BlockedUntil is when a blocked provider is next asked. A block at a public domain such
// as hotmail.com is the provider's own, while one at a company's is that company's choice.
func (p Provider) BlockedUntil() (until time.Time) {
	builtIn := domains.New(domains.Config{})
	for _, pause := range p.Pauses {
		providersOwn := pause.Domain == "" || builtIn.Lookup(pause.Domain).Free
		if pause.Blocked && providersOwn && pause.Until.After(until) {
			until = pause.Until
		}
	}
	return until
}

// Pause is a time in which a provider is not asked, because it told us to stop.
type Pause struct {
	Domain    string    `json:"domain,omitempty"` // empty if it covers all the provider's domains
	Until     time.Time `json:"until"`
	Blocked   bool      `json:"blocked"` // and not merely busy
	Reply     string    `json:"reply"`   // a stranger's text
	Delisting string    `json:"delisting,omitempty"`
}

// Providers lists those that have been asked lately: the paused ones first, and then the most asked.
func (b *Backend) Providers(ctx context.Context) ([]Provider, error) {
	reports, err := b.pool.Reports(ctx)
	providers := []Provider{}
	for report := range maps.Values(reports) {
		provider := Provider{Name: report.Name, Probes: report.Probes, DailyLimit: report.DailyLimit, Addresses: report.Rows, Decided: report.Decided}
		for _, pause := range report.Pauses {
			provider.Pauses = append(provider.Pauses, describePause(report.Name, pause))
		}
		if provider.Probes+provider.Addresses+len(provider.Pauses) > 0 {
			providers = append(providers, provider)
		}
	}
	slices.SortFunc(providers, func(a, b Provider) int {
		return cmp.Or(min(len(b.Pauses), 1)-min(len(a.Pauses), 1), b.Probes-a.Probes, cmp.Compare(a.Name, b.Name))
	})
	return providers, err
}

// Resume ends a provider's pauses.
func (b *Backend) Resume(ctx context.Context, provider string) error {
	return b.pool.Resume(ctx, provider)
}

func describePause(provider string, pause pool.Pause) Pause {
	said := smtp.Reply{Code: pause.Code, Text: pause.Words}.NamingOnly("").String()
	described := Pause{Domain: pause.Domain, Until: pause.Until.Truncate(time.Second), Blocked: pause.Blocked, Reply: said}
	if pause.Blocked {
		described.Delisting = reply.DelistingLink(provider, said)
	}
	return described
}
