package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/verify"
)

func waitFor(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never:", what)
		}
	}
}

// farm is n domains, each with rows addresses, at the first one's server.
func farm(n, rows int, server *mailworld.Server) *mailworld.Spec {
	spec := &mailworld.Spec{Domains: []*mailworld.Domain{crowd("farm.com", rows, server)}}
	for i := 1; i < n; i++ {
		d := crowd(fmt.Sprintf("tenant%d.com", i), rows)
		d.Records, d.ServedBy = []string{"@ MX 10 mx1.farm.com."}, []string{"mx1.farm.com."}
		spec.Domains = append(spec.Domains, d)
	}
	return spec
}

func TestNoOneHostUsesUpTheDeadline(t *testing.T) {
	t.Parallel()
	w := mailworld.Start(t, `
domains:
- {name: silent.com, servers: [{down: silent}, {}], mailboxes: [ann]}
- {name: tarpit.com, servers: [{fault: {at: banner, then: drip}}, {}], mailboxes: [ann]}
- {name: stalled.com, servers: [{fault: {at: rcpt, then: stall}}, {}], mailboxes: [ann]}
- {name: slow.com, servers: [{banner_delay: 3200ms}, {down: silent}], mailboxes: [ann]}
`)
	b := start(t, configFor(w))
	var checks sync.WaitGroup
	for _, name := range []string{"silent.com", "tarpit.com", "stalled.com", "slow.com"} {
		checks.Go(func() {
			if got := checkOne(t, b, "ann@"+name, 6*time.Second); got.Code != verify.MailboxExists {
				t.Errorf("%s: %+v", name, got)
			}
		})
	}
	checks.Wait()
}

func TestDeadlinesAndCancellation(t *testing.T) {
	t.Parallel()
	w := mailworld.Start(t, `domains: [{name: stalled.com, servers: [{fault: {at: rcpt, then: stall}}]}]`)
	b := start(t, configFor(w))
	if _, err := b.resolver.Lookup(t.Context(), "stalled.com"); err != nil {
		t.Fatal(err)
	}
	hasty := request(t, "ann@stalled.com", verify.Options{Bulk: true, Timeout: 2 * time.Second})
	if got, err := b.Check(t.Context(), hasty); got.Code != verify.Timeout {
		t.Errorf("a list row: %+v, %v", got, err)
	}
	if got := checkOne(t, b, "ann@stalled.com", 200*time.Millisecond); got.Code != verify.Timeout || got.Checks.Domain != verify.Yes {
		t.Errorf("a single check: %+v", got)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	time.AfterFunc(200*time.Millisecond, func() { b.Close() })
	for _, ctx := range []context.Context{cancelled, t.Context()} {
		if _, err := b.Check(ctx, request(t, "ann@stalled.com", verify.Options{})); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want a cancellation", err)
		}
	}
}

func TestASingleCheckOvertakesAPacedList(t *testing.T) {
	t.Parallel()
	spec := farm(50, 10, &mailworld.Server{})
	w := spec.Start(t)
	config := configFor(w)
	config.Rate = 0
	b, began := start(t, config), time.Now()
	ctx, cancel := context.WithCancel(t.Context())
	var rows sync.WaitGroup
	defer rows.Wait()
	defer cancel()
	for _, c := range spec.Cases() {
		rows.Go(func() {
			got, err := b.Check(ctx, request(t, c.Address, verify.Options{Bulk: true, Timeout: 2 * time.Second}))
			if err == nil && got.Verdict == verify.Unknown {
				t.Errorf("%s: %+v", c.Address, got)
			}
		})
	}
	waitFor(t, "rows have waited past their timeout", func() bool { return w.Counters.Recipients.Load() > 13 })
	if got := checkOne(t, b, "user0@tenant49.com", 2*time.Second); got.Code != verify.MailboxExists {
		t.Errorf("the single check: %+v", got)
	}
	if asked, allowed := w.Counters.Recipients.Load(), defaultRate*(time.Since(began).Seconds()+1.5); float64(asked) > allowed {
		t.Errorf("%d recipients, where the pace allows %.0f", asked, allowed)
	}
}

func TestProbingStopsWhereWeAreRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		domains, rows int
		reply         string
		want          verify.Code
	}{
		"one big domain": {1, 2000, "550 5.7.1 Your IP is on our blocklist", verify.ProbeBlocked},
		"many tenants":   {400, 5, "550 5.7.1 Your IP is on our blocklist", verify.ProbeBlocked},
		"rate limit":     {1, 2000, "450 4.7.28 Rate limited", verify.TryLater},
		"no cause":       {1, 2000, "550 5.7.1", verify.ProbeBlocked},
	} {
		t.Run(name, func(t *testing.T) {
			spec := farm(c.domains, c.rows, &mailworld.Server{Fault: &mailworld.Fault{At: mailworld.AtRcpt, AfterMisses: 30, Reply: c.reply}})
			w := spec.Start(t)
			b := start(t, configFor(w))
			refused, addresses := 0, addressesOf(spec.Cases())
			for i, got := range checkList(t, b, addresses, 0) {
				if got.Code == c.want && got.SMTPReply == c.reply {
					refused++
				} else if got.Verdict == verify.Invalid && !strings.HasPrefix(addresses[i], "gone") {
					t.Errorf("%s: %+v", addresses[i], got)
				}
			}
			if probes := w.Counters.Recipients.Load(); refused < 1500 || probes > 600 {
				t.Errorf("%d rows were %s, after %d probes", refused, c.want, probes)
			}
		})
	}
}

func TestOneTenantsRefusalsSpareTheOthers(t *testing.T) {
	t.Parallel()
	spec := farm(30, 12, &mailworld.Server{})
	var departed []string
	for _, d := range spec.Domains[1:] {
		d.ServedBy, departed = nil, append(departed, addressesOf(d.Cases)...)
	}
	w := spec.Start(t)
	b := start(t, configFor(w))
	checkList(t, b, departed, 0)
	mark(t, w, spec.Domains[0].Cases, checkList(t, b, addressesOf(spec.Domains[0].Cases), 0))
}

func TestOneTenantsOutageSparesTheOthers(t *testing.T) {
	t.Parallel()
	spec := farm(3, 8, &mailworld.Server{Fault: &mailworld.Fault{At: mailworld.AtRcpt, Then: mailworld.HangUp, Recipients: "@farm.com"}})
	w := spec.Start(t)
	b := start(t, configFor(w))
	for _, got := range checkList(t, b, addressesOf(spec.Cases()[:8]), 0) {
		if got.Code != verify.Unreachable {
			t.Errorf("%+v", got)
		}
	}
	mark(t, w, spec.Cases()[8:], checkList(t, b, addressesOf(spec.Cases()[8:]), 0))
}

func TestGreylistingNamesItsWait(t *testing.T) {
	w := mailworld.Start(t, `domains: [{name: grey.com, servers: [{greylist: {delay: 1h, reply: "450 4.2.0 Greylisted for 2 minutes"}}]}]`)
	if got := checkOne(t, start(t, configFor(w)), "ann@grey.com", time.Minute); got.Code != verify.TryLater || got.RetryAfterS != 120 {
		t.Errorf("%+v", got)
	}
}

func TestTraceTellsTheDialogue(t *testing.T) {
	w := mailworld.Start(t, `domains: [{name: harbor.com, servers: [{down: refusing}, {}], mailboxes: [ann]}]`)
	var steps []string
	options := verify.Options{Trace: func(step string) { steps = append(steps, step) }}
	if _, err := start(t, configFor(w)).Check(t.Context(), request(t, "ann@harbor.com", options)); err != nil {
		t.Fatal(err)
	}
	rest := steps
	for _, want := range []string{"MX 10 mx1", "failed at connect", "mx2.harbor.com", "< 220", "> EHLO", "> RCPT TO:<ann@", "< 250", "< 550"} {
		at := slices.IndexFunc(rest, func(step string) bool { return strings.Contains(step, want) })
		if at < 0 {
			t.Fatalf("no %q in its place:\n%s", want, strings.Join(steps, "\n"))
		}
		rest = rest[at:]
	}
}
