package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
)

const ban = "550 5.7.606 Access denied, banned sending IP [203.0.113.7]. To request removal visit https://sender.bighost.com/."

// sharedConfig is for Backends that stand for processes on one data folder.
func sharedConfig(t *testing.T, w *mailworld.World, rate float64) Config {
	folder := t.TempDir()
	db := store.NewLazy(func() (string, error) { return folder, nil })
	t.Cleanup(func() { db.Close() })
	if _, err := db.Open(t.Context()); err != nil {
		t.Fatal(err)
	}
	config := configFor(w)
	config.Rate, config.Store = rate, db.Providers(config.Helo, config.Proxy)
	return config
}

// tenants is n domains of one provider, each with a host of its own.
func tenants(n, rows int, server func(i int) mailworld.Server) *mailworld.Spec {
	spec := new(mailworld.Spec)
	for i := range n {
		s := server(i)
		s.Host = fmt.Sprintf("t%d.mail.bighost.com.", i)
		spec.Domains = append(spec.Domains, crowd(fmt.Sprintf("tenant%d.com", i), rows, &s))
	}
	return spec
}

func refusing(at mailworld.Stage, reply string) mailworld.Server {
	return mailworld.Server{Fault: &mailworld.Fault{At: at, Reply: reply}}
}

func TestProcessesShareOnePace(t *testing.T) {
	t.Parallel()
	const rate = 40
	spec := farm(3, 20, &mailworld.Server{})
	w := spec.Start(t)
	config, began := sharedConfig(t, w, rate), time.Now()
	var processes sync.WaitGroup
	for _, d := range spec.Domains {
		b := start(t, config)
		processes.Go(func() { mark(t, w, d.Cases, checkList(t, b, addressesOf(d.Cases), 0)) })
	}
	processes.Wait()
	if least := 50 * time.Second / rate; time.Since(began) < least {
		t.Errorf("60 rows took %v", time.Since(began))
	}
}

// flakyStore fails while down is set.
type flakyStore struct {
	Store
	down atomic.Bool
}

func (s *flakyStore) Update(ctx context.Context, names []string, change func(string, []byte) []byte) error {
	if s.down.Load() {
		return errors.New("the disk is full")
	}
	return s.Store.Update(ctx, names, change)
}

func TestAStoreThatWasDownIsToldWhatItMissed(t *testing.T) {
	t.Parallel()
	spec := farm(1, 12, &mailworld.Server{})
	w := spec.Start(t)
	config := sharedConfig(t, w, 200)
	flaky := &flakyStore{Store: config.Store}
	config.Store = flaky
	flaky.down.Store(true)
	b := start(t, config)
	mark(t, w, spec.Cases(), checkList(t, b, addressesOf(spec.Cases()), 0))
	flaky.down.Store(false)
	b.Close()
	providers, err := start(t, config).Providers(t.Context())
	if err != nil || len(providers) != 1 || int64(providers[0].Probes) != w.Counters.Recipients.Load() {
		t.Errorf("%+v, %v, after %d probes", providers, err, w.Counters.Recipients.Load())
	}
}

func TestProcessesShareTheCatchAllAnswer(t *testing.T) {
	t.Parallel()
	spec := farm(1, 2, &mailworld.Server{})
	w := spec.Start(t)
	config := sharedConfig(t, w, 100)
	for _, text := range addressesOf(spec.Cases()) {
		b := start(t, config)
		if got := checkOne(t, b, text, time.Minute); got.Code != verify.MailboxExists {
			t.Errorf("%+v", got)
		}
		b.Close()
	}
	if probes := w.Counters.Recipients.Load(); probes != 3 {
		t.Errorf("two checks took %d probes", probes)
	}
}

func TestAHostThatTurnsUnderALoopOfProcesses(t *testing.T) {
	t.Parallel()
	spec := farm(1, 30, &mailworld.Server{Turn: &mailworld.Turn{Reply: denial, After: 10, SparesPostmaster: true}})
	config := sharedConfig(t, spec.Start(t), 100)
	var results []verify.Result
	for _, text := range addressesOf(spec.Cases()) {
		b := start(t, config)
		results = append(results, checkOne(t, b, text, time.Minute))
		b.Close()
	}
	if right, wrong := score(spec.Cases(), results); right < 5 || len(wrong) > 4 { // the refusals before a control is due
		t.Errorf("%d right, and wrong verdicts on %v", right, wrong)
	}
}

func TestTheDailyLimitKeepsAPartForSingleChecks(t *testing.T) {
	t.Parallel()
	spec := farm(1, 150, &mailworld.Server{})
	w := spec.Start(t)
	config := sharedConfig(t, w, 200)
	config.DailyLimit = 100
	b := start(t, config)
	if forecast := b.Forecast(t.Context(), map[string]int{"farm.com": 150}); forecast.Takes < 24*time.Hour || !slices.Equal(forecast.OverDailyLimit, []string{"farm.com"}) {
		t.Errorf("%+v", forecast)
	}
	results := checkList(t, b, addressesOf(spec.Cases()), 0)
	b.Close()
	over := slices.DeleteFunc(results, func(r verify.Result) bool { return r.Obstacle != verify.OverDailyLimit })
	if len(over) < 60 || over[0].Code != verify.TryLater || over[0].RetryAfterS < 23*3600 {
		t.Fatalf("%d rows were over the limit: %+v", len(over), over)
	}
	if got := checkOne(t, start(t, config), "user0@farm.com", time.Minute); got.Code != verify.MailboxExists {
		t.Errorf("a single check: %+v", got)
	}
	if probes := w.Counters.Recipients.Load(); probes > 100 {
		t.Errorf("%d probes", probes)
	}
}

func TestABlockPausesTheWholeProviderUntilResumed(t *testing.T) {
	t.Parallel()
	for _, stage := range []mailworld.Stage{mailworld.AtRcpt, mailworld.AtMail, mailworld.AtBanner} {
		t.Run(string(stage), func(t *testing.T) {
			spec := tenants(100, 1, func(int) mailworld.Server { return refusing(stage, ban) })
			w := spec.Start(t)
			config := sharedConfig(t, w, 100)
			first := start(t, config)
			results := checkList(t, first, addressesOf(spec.Cases()[1:]), 0)
			first.Close()
			connections, next := w.Counters.Connections.Load(), start(t, config)
			for _, got := range append(results, checkOne(t, next, "user0@tenant0.com", time.Minute)) {
				if got.Code != verify.ProbeBlocked || got.Obstacle != "" {
					t.Fatalf("%+v", got)
				}
			}
			if now := w.Counters.Connections.Load(); connections > 15 || now != connections {
				t.Errorf("%d connections, and %d by the next process", connections, now-connections)
			}
			providers, err := next.Providers(t.Context())
			if err != nil || len(providers) != 1 || !providers[0].Blocked() || providers[0].Pauses[0].Delisting != "https://sender.bighost.com/" {
				t.Fatalf("%+v, %v", providers, err)
			}
			if err := next.Resume(t.Context(), "bighost.com"); err != nil {
				t.Fatal(err)
			}
			checkOne(t, start(t, config), "user0@tenant0.com", time.Minute)
			if w.Counters.Connections.Load() == connections {
				t.Error("it was not asked once resumed")
			}
		})
	}
}

func TestOneTenantsBlockPausesNoOther(t *testing.T) {
	t.Parallel()
	spec := tenants(8, 12, func(i int) (s mailworld.Server) {
		if i == 0 {
			return refusing(mailworld.AtRcpt, ban)
		}
		return s
	})
	w := spec.Start(t)
	b := start(t, sharedConfig(t, w, 400))
	checkList(t, b, addressesOf(spec.Cases()[:12]), 0)
	mark(t, w, spec.Cases()[12:], checkList(t, b, addressesOf(spec.Cases()[12:]), 0))
}

func TestBusyRepliesPauseUs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply     string
		firstPass int64 // the most probes
	}{
		"busy":                {"451 4.7.500 Server busy. Please try again later", 12},
		"perhaps greylisting": {"451 4.3.0 Not now", 41},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := refusing(mailworld.AtRcpt, c.reply)
			spec := farm(1, 40, &server)
			w := spec.Start(t)
			b := start(t, sharedConfig(t, w, 50))
			checkList(t, b, addressesOf(spec.Cases()), 0)
			time.Sleep(1100 * time.Millisecond)
			results := checkList(t, b, addressesOf(spec.Cases()), 0)
			skipped := slices.DeleteFunc(results, func(r verify.Result) bool { return r.Obstacle != verify.Paused || r.RetryAfterS == 0 })
			if probes := w.Counters.Recipients.Load(); len(skipped) < 10 || probes > c.firstPass+30 {
				t.Errorf("%d rows were skipped, after %d probes", len(skipped), probes)
			}
		})
	}
}

func TestEximGetsFourRecipientsInATransaction(t *testing.T) {
	t.Parallel()
	spec := farm(1, 90, &mailworld.Server{Banner: "220 mx ESMTP Exim 4.98", MaxRefusals: 4})
	w := spec.Start(t)
	mark(t, w, spec.Cases(), checkList(t, start(t, configFor(w)), addressesOf(spec.Cases()), 0))
}

func TestASlowConnectionIsKept(t *testing.T) {
	t.Parallel()
	d := crowd("harbor.com", 9, &mailworld.Server{SoftErrorLimit: 1})
	w := (&mailworld.Spec{Domains: []*mailworld.Domain{d}}).Start(t)
	config := configFor(w)
	config.Rate = 2
	mark(t, w, d.Cases, checkList(t, start(t, config), addressesOf(d.Cases), 0))
	if connections := w.Counters.Connections.Load(); connections > 2 {
		t.Errorf("%d connections", connections)
	}
}

// keepWaiting starts a list's row, which the end of the test cuts short.
func keepWaiting(t *testing.T, b *Backend, address string, options verify.Options) {
	t.Helper()
	options.Bulk, options.Timeout = true, time.Hour
	asked := request(t, address, options)
	var row sync.WaitGroup
	row.Go(func() { _, _ = b.Check(t.Context(), asked) })
	t.Cleanup(row.Wait)
}

// A gateway that asks the server behind it about each recipient is as slow as this.
func TestASlowDomainGetsThreeConnections(t *testing.T) {
	t.Parallel()
	spec := farm(1, 30, &mailworld.Server{RoundTrip: 2050 * time.Millisecond})
	config := configFor(spec.Start(t))
	config.Rate, config.SMTPTimeout = 20, time.Hour
	b := start(t, config)
	for _, c := range spec.Cases() {
		keepWaiting(t, b, c.Address, verify.Options{})
	}
	waitFor(t, "three are open", func() bool { return b.Stats().OpenConnections == 3 })
}

func TestAProviderGetsFiveConnections(t *testing.T) {
	t.Parallel()
	spec := tenants(30, 1, func(int) mailworld.Server { return mailworld.Server{BannerDelay: 50 * time.Millisecond} })
	w := spec.Start(t)
	b, peak := start(t, sharedConfig(t, w, 1000)), int64(0)
	var list sync.WaitGroup
	list.Go(func() { mark(t, w, spec.Cases(), checkList(t, b, addressesOf(spec.Cases()), 0)) })
	waitFor(t, "all are asked", func() bool {
		peak = max(peak, b.Stats().OpenConnections)
		return b.Stats().Recipients >= 60
	})
	list.Wait()
	if peak > 5 {
		t.Errorf("%d connections at once", peak)
	}
}

func TestOurOwnPaceIsNotBlamedOnTheServer(t *testing.T) {
	t.Parallel()
	spec := farm(1, 30, &mailworld.Server{})
	config := configFor(spec.Start(t))
	config.Rate = 0.1
	b := start(t, config)
	checkOne(t, b, "user0@farm.com", time.Minute)
	got := checkOne(t, b, "user1@farm.com", 5*time.Second)
	if got.Code != verify.TryLater || got.Obstacle != verify.OverPace || got.RetryAfterS < 1 {
		t.Errorf("%+v", got)
	}
}

func TestEveryCallerMoves(t *testing.T) {
	t.Parallel()
	for name, server := range map[string]*mailworld.Server{
		"behind long lists":    {},
		"beside a slow domain": {Fault: &mailworld.Fault{At: mailworld.AtRcpt, Then: mailworld.Stall, Recipients: "@farm.com"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec := farm(2, 3000, server)
			w := spec.Start(t)
			config := configFor(w)
			config.Rate, config.SMTPTimeout = 20, time.Hour
			b := start(t, config)
			for i, c := range spec.Domains[0].Cases {
				keepWaiting(t, b, c.Address, verify.Options{Caller: "first", List: fmt.Sprint(i % 50)})
			}
			waitFor(t, "the first caller's rows wait", func() bool { return b.Stats().Queued > 2900 })
			few := spec.Domains[1].Cases[:6]
			mark(t, w, few, checkList(t, b, addressesOf(few), 0))
			if left := b.Stats().Queued; left < 2800 {
				t.Errorf("the second caller waited until %d of the first's rows were left", left)
			}
		})
	}
}

func TestSilenceAfterAnswers(t *testing.T) {
	t.Parallel()
	t.Run("at one provider is a ban or a restart", func(t *testing.T) {
		spec := unrelated(1, mailworld.Server{})
		w := spec.Start(t)
		b := start(t, configFor(w))
		checkList(t, b, addressesOf(spec.Cases()), 0)
		w.PortClosed.Store(true)
		got := checkList(t, b, addressesOf(spec.Cases()), 0)[0]
		if got.Code != verify.TryLater || got.Obstacle != "" || !strings.Contains(got.Reason, "banned") {
			t.Errorf("%+v", got)
		}
	})
	t.Run("at three is our own outage", func(t *testing.T) {
		spec := unrelated(6, mailworld.Server{})
		w := spec.Start(t)
		b, addresses := start(t, configFor(w)), addressesOf(spec.Cases())
		checkList(t, b, addresses[:3], 0)
		w.PortClosed.Store(true)
		for _, got := range checkList(t, b, addresses[2:], 0) {
			if got.Obstacle != verify.NetworkDown {
				t.Errorf("%+v", got)
			}
		}
		w.PortClosed.Store(false)
		waitFor(t, "all are decided", func() bool {
			right, _ := score(spec.Cases(), checkList(t, b, addresses, 0))
			return right == len(addresses)
		})
	})
}
