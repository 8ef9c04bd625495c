package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/internal/mailworld/bulklist"
	"github.com/mailknock/mailknock/verify"
)

const kickboxKey = "live_0123secret"

// withKickbox is a shell with BACKENDS=live,kickbox, where live only has DNS.
func withKickbox(t *testing.T, status int, body string) (shell, *atomic.Int64) {
	calls := new(atomic.Int64)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(service.Close)
	world := mailworld.Start(t, "domains: [{name: harbor.com, servers: [{}]}]")
	sh := newShell(t, world.Env()...).with(noIdentity...).with(
		"MAILKNOCK_BACKENDS=live,kickbox", "MAILKNOCK_KICKBOX_URL="+service.URL, "MAILKNOCK_KICKBOX_KEY="+kickboxKey)
	list := []string{"email", "nonsense", "ann@mailinator.com", "ann@unregistered.com", "PERSON0@harbor.com"}
	for i := range 30 {
		list = append(list, fmt.Sprintf("person%d@harbor.com", i))
	}
	sh.write("list.csv", strings.Join(list, "\n"))
	return sh, calls
}

var noIdentity = []string{"MAILKNOCK_SMTP_HELO=", "MAILKNOCK_SMTP_FROM="}

const deliverable = `{"success":true,"result":"deliverable","reason":"accepted_email"}`

func TestAListPaysOnlyForWhatDNSLeftOpenAndNeverBySurprise(t *testing.T) {
	t.Parallel()
	sh, calls := withKickbox(t, http.StatusOK, deliverable)
	for range 2 {
		sh.with("MAILKNOCK_PAID_LIMIT=12").run("bulk", "list.csv").exits(1).
			prints("ann@unregistered.com,invalid").says("would take 18 more", "--max-paid 30")
		equal(t, "paid calls", calls.Load(), 12)
	}
	sh.with("MAILKNOCK_PAID_LIMIT=12").run("bulk", "list.csv", "--max-paid", "30").exits(0).says("kickbox 31, live 1, local 2")
	equal(t, "paid calls", calls.Load(), 30)
}

func TestACachedAnswerIsNotPaidFor(t *testing.T) {
	t.Parallel()
	sh, calls := withKickbox(t, http.StatusOK, deliverable)
	key, server := sh.newKey("test"), sh.serve()
	first, again := server.verify(key, "ann@harbor.com"), server.verify(key, "Ann@Harbor.com")
	if calls.Load() != 1 || first.Source != "kickbox" || first.MX != "mx1.harbor.com" || !again.Cached {
		t.Errorf("%d calls for %+v and %+v", calls.Load(), first, again)
	}
}

func TestAnAccountFaultIsNamedAndStopsTheCalls(t *testing.T) {
	t.Parallel()
	for message, says := range map[string]string{"Invalid API key": "the key was refused", "Insufficient balance": "out of credit"} {
		sh, calls := withKickbox(t, http.StatusForbidden, `{"success":false,"message":"`+message+`"}`)
		run := sh.with("MAILKNOCK_LOG_LEVEL=debug").run("bulk", "list.csv").exits(1).says("kickbox", says)
		lacks(t, run.stderr.String()+run.stdout.String(), kickboxKey)
		if calls.Load() > 20 { // those under way at once, at most
			t.Errorf("%s: %d calls", message, calls.Load())
		}
	}
}

// behindProber is a shell with no SMTP identity, and a mailknock with one to ask.
func behindProber(t *testing.T, world []string, proberSettings ...string) shell {
	prober := newShell(t, world...).with(proberSettings...)
	return newShell(t, world...).with(noIdentity...).with(
		"MAILKNOCK_BACKENDS=live,remote", "MAILKNOCK_REMOTE_TOKEN="+prober.newKey("laptop"), "MAILKNOCK_REMOTE_URL="+prober.serve().url)
}

// examine runs the cases as a list, and checks each verdict.
func (sh shell) examine(cases []mailworld.Case) {
	sh.t.Helper()
	var list strings.Builder
	rows := [][]string{{"email"}}
	for _, c := range cases {
		rows = append(rows, []string{c.Address})
	}
	must(sh.t, csv.NewWriter(&list).WriteAll(rows))
	results := sh.pipe(list.String(), "bulk", "-", "--format", "jsonl").exits(0).results()
	equal(sh.t, "rows", len(results), len(cases))
	for i, result := range results {
		if !slices.Contains(cases[i].Accept, mailworld.Verdict(result.Verdict)) {
			sh.t.Errorf("%s: got %+v, want %v", cases[i].About, result, cases[i].Accept)
		}
	}
}

func TestAProberAnswersForAHostWithoutAnIdentity(t *testing.T) {
	t.Parallel()
	spec, err := mailworld.Parse(mailworld.Accuracy)
	must(t, err)
	behindProber(t, spec.Start(t).Env()).examine(spec.Cases())
}

func TestAProbersRateLimitLosesNoRow(t *testing.T) {
	t.Parallel()
	list := bulklist.Generate(2000, 7)
	behindProber(t, list.Spec.Start(t).Env(), "MAILKNOCK_RATE_LIMIT=300", "MAILKNOCK_TIMEOUT=10s").examine(list.Rows)
}

func TestInstancesThatPointAtEachOtherDoNotLoop(t *testing.T) {
	t.Parallel()
	var target atomic.Pointer[url.URL]
	var rounds atomic.Int64
	toFirst := startProxy(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		rounds.Add(1)
		r.SetURL(target.Load())
	}})
	defer toFirst.Close()

	first, second := newShell(t, "MAILKNOCK_BACKENDS=remote"), newShell(t, "MAILKNOCK_BACKENDS=remote")
	key := first.newKey("test")
	other := second.with("MAILKNOCK_REMOTE_URL="+toFirst.URL, "MAILKNOCK_REMOTE_TOKEN="+key).serve()
	server := first.with("MAILKNOCK_REMOTE_URL="+other.url, "MAILKNOCK_REMOTE_TOKEN="+second.newKey("test")).serve()
	address, err := url.Parse(server.url)
	must(t, err)
	target.Store(address)

	equal(t, "status", server.ask(key, "ann@harbor.com").status, http.StatusLoopDetected)
	equal(t, "rounds", rounds.Load(), 2)
}

func TestAFeedIsFetchedOnceAndNeverUnderTheMock(t *testing.T) {
	t.Parallel()
	var fetches atomic.Int64
	feed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		fmt.Fprintln(w, "fresh-burner.org")
	}))
	defer feed.Close()
	sh := newShell(t, "MAILKNOCK_DISPOSABLE_FEEDS="+feed.URL)
	sh.run("check", "--mock", "ann@fresh-burner.org").exits(0)
	sh.run("check", "--depth", "syntax", "ann@fresh-burner.org").exits(0)
	equal(t, "fetches", fetches.Load(), 0)

	key, server := sh.newKey("test"), sh.serve()
	eventually(t, "the feed", func() bool { return server.verify(key, "ann@fresh-burner.org").Code == verify.Disposable })
	server.stop()
	sh.run("doctor").exits(1).prints("has 1 domains", "FAILED   Resolver")
	equal(t, "fetches", fetches.Load(), 1)
}
