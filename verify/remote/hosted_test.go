package remote_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
	"github.com/mailknock/mailknock/verify/domains"
	"github.com/mailknock/mailknock/verify/remote"
)

const hostedKey = "live_0123secret"

// hostedFake starts a fake service, and counts its calls.
func hostedFake(t *testing.T, handler http.HandlerFunc) (remote.Account, *atomic.Int64) {
	calls := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return remote.Account{Key: hostedKey, URL: server.URL, Retry: remote.Retry{Max: 2, BaseDelay: time.Millisecond, On: remote.On5xx}}, calls
}

func askHosted(t *testing.T, backend verify.Backend, text string) (verify.Result, error) {
	t.Helper()
	parsed, err := address.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return backend.Check(t.Context(), verify.Request{Address: parsed, Options: verify.Options{Depth: verify.DepthMailbox, Timeout: 2 * time.Minute}})
}

// failureKind sorts an error by what the Verifier does about it.
func failureKind(err error) string {
	_, busy := errors.AsType[*verify.BusyError](err)
	switch key, credit := errors.Is(err, verify.ErrBadKey), errors.Is(err, verify.ErrNoCredit); {
	case err == nil:
		return "none"
	case strings.Contains(err.Error(), "secret"), strings.Contains(err.Error(), "ann"):
		return "a leak: " + err.Error()
	case key && credit:
		return "key or credit"
	case key:
		return "key"
	case credit:
		return "credit"
	case busy:
		return "busy"
	}
	return "failure"
}

func TestHostedFailuresThatBothServicesShare(t *testing.T) {
	for name, build := range map[string]func(remote.Account) verify.Backend{
		"kickbox":    func(a remote.Account) verify.Backend { return remote.NewKickbox(a) },
		"zerobounce": func(a remote.Account) verify.Backend { return remote.NewZeroBounce(a) },
	} {
		for _, tc := range []struct {
			handler http.HandlerFunc
			want    string
			calls   int64
		}{
			{replying(200, "<html>ann@harbor.com"), "failure", 1},
			{replying(200, `{}`), "failure", 1},
			{replying(200, `{"success":true}`), "failure", 1},
			{replying(400, `{"success":false,"message":"credits.balance@harbor.com is no good"}`), "failure", 1},
			{replying(403, "<html>a firewall"), "failure", 1},
			{replying(403, "<html>"+strings.Repeat("a firewall ", 5000)), "failure", 1},
			{replying(404, "<html>"), "failure", 1},
			{replying(405, ""), "failure", 1},
			{replying(415, ""), "failure", 1},
			{replying(429, "slow down"), "busy", 1},
			{replying(429, `{"success":false,"message":"Too many calls with this API key"}`), "busy", 1},
			{replying(503, `{"success":false,"message":"The API key cannot be looked up"}`), "failure", 3},
			{replying(500, `{"success":false,"message":"oops"}`), "failure", 3},
			{replying(520, "<html>"), "failure", 3},
			{replying(524, ""), "failure", 3},
			{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "failure", 1},
		} {
			account, calls := hostedFake(t, tc.handler)
			if _, err := askHosted(t, build(account), "ann@harbor.com"); failureKind(err) != tc.want || calls.Load() != tc.calls {
				t.Errorf("%s: got %v (%s) after %d calls, want %s after %d", name, err, failureKind(err), calls.Load(), tc.want, tc.calls)
			}
		}
	}
}

func TestTrustOutweighsAServicesSuspicion(t *testing.T) {
	kickbox := func(a remote.Account) verify.Backend { return remote.NewKickbox(a) }
	zeroBounce := func(a remote.Account) verify.Backend { return remote.NewZeroBounce(a) }
	for _, tc := range []struct {
		build func(remote.Account) verify.Backend
		reply string
		want  verify.Code
	}{
		{kickbox, `{"success":true,"result":"deliverable","reason":"accepted_email","disposable":true}`, verify.MailboxExists},
		{kickbox, `{"success":true,"result":"risky","reason":"low_quality","disposable":true,"accept_all":true}`, verify.CatchAll},
		{kickbox, `{"success":true,"result":"risky","reason":"low_quality","disposable":true}`, verify.UnclearReply},
		{kickbox, `{"success":true,"result":"undeliverable","reason":"rejected_email","disposable":true}`, verify.NoMailbox},
		{zeroBounce, `{"status":"do_not_mail","sub_status":"disposable"}`, verify.UnclearReply},
		{zeroBounce, `{"status":"invalid","sub_status":"possible_typo","did_you_mean":"ann@harbour.com"}`, verify.UnclearReply},
	} {
		account, calls := hostedFake(t, replying(200, tc.reply))
		lists := domains.New(domains.Config{Trusted: []string{"harbor.com"}})
		v := verify.New(verify.Config{Backends: []verify.Backend{tc.build(account)}, Lists: lists, CacheTTL: time.Hour})
		for _, answer := range []string{"fresh", "remembered"} {
			got, err := v.Check(t.Context(), "ann@harbor.com", verify.Options{})
			if err != nil || got.Code != tc.want || got.Checks.Disposable != verify.No || got.Suggestion != "" {
				t.Errorf("%s, %s: got %+v, %v", tc.reply, answer, got, err)
			}
		}
		if calls.Load() != 1 {
			t.Errorf("%s was paid for %d times", tc.reply, calls.Load())
		}
	}
}
