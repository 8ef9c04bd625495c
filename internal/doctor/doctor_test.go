package doctor_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/doctor"
	"github.com/mailknock/mailknock/mockbackend"
	"github.com/mailknock/mailknock/verify/live"
	"github.com/mailknock/mailknock/verify/remote"
)

var goError = regexp.MustCompile(`dial |(read|write) (tcp|udp)|socks connect|i/o timeout|context deadline|EOF|mkdir |x509|tls:|\["`)

func wantFinding(t *testing.T, findings []doctor.Finding, check string, status doctor.Status, says string) {
	t.Helper()
	at := slices.IndexFunc(findings, func(f doctor.Finding) bool { return strings.HasPrefix(f.Check, check) })
	if at < 0 || findings[at].Status != status || !strings.Contains(findings[at].Detail+findings[at].Advice, says) {
		t.Errorf("want %s %s, saying %q, in %+v", check, status, says, findings)
	}
	for _, f := range findings {
		if (f.Status == doctor.Failed || f.Status == doctor.Warning) && f.Advice == "" {
			t.Errorf("no advice in %+v", f)
		}
		if goError.MatchString(f.Detail) {
			t.Errorf("a Go error in %+v", f)
		}
	}
}

func TestBackends(t *testing.T) {
	examine := func(url string) []doctor.Finding {
		return doctor.Backend(remote.New(remote.Config{URL: url}), "THE_URL", "THE_KEY")(t.Context())
	}
	mock := httptest.NewServer(mockbackend.New(mockbackend.Config{}))
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer mock.Close()
	defer locked.Close()
	wantFinding(t, examine(mock.URL), "Backend remote", doctor.Warning, "made up")
	wantFinding(t, examine(locked.URL), "Backend remote", doctor.Failed, "THE_KEY")
	wantFinding(t, examine(mock.URL+"/elsewhere"), "Backend remote", doctor.Failed, "THE_URL")

	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	wantFinding(t, examine(untrusted.URL), "Backend remote", doctor.Failed, "certificate")
	untrusted.Close()
	wantFinding(t, examine(untrusted.URL), "Backend remote", doctor.Failed, "was refused")
}

func TestDataFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	examine := func(path string) []doctor.Finding {
		return doctor.DataFolder(func() (string, error) { return path, nil })(context.Background())
	}
	wantFinding(t, examine(file+"-folder"), "Data folder", doctor.OK, "writable")
	wantFinding(t, examine(file), "Data folder", doctor.Failed, "MAILKNOCK_DATA_DIR")
}

func TestProviders(t *testing.T) {
	later := time.Now().Add(time.Hour)
	for _, tc := range []struct {
		pauses []live.Pause
		status doctor.Status
		says   string
	}{
		{nil, doctor.OK, "none has us blocked"},
		{[]live.Pause{{Blocked: true, Until: later, Reply: "550 banned", Delisting: "https://harbor.com/delist"}, {}}, doctor.Failed, "https://harbor.com/delist"},
		{[]live.Pause{{Blocked: true, Until: later, Domain: "gmail.com"}}, doctor.Failed, "gmail.com has us blocked"},
		{[]live.Pause{{Blocked: true, Until: later, Domain: "harbor.com"}}, doctor.Warning, "harbor.com has us blocked"},
		{[]live.Pause{{Reply: "451 4.7.500 Server busy"}}, doctor.Warning, "Server busy"},
	} {
		list := func(context.Context) ([]live.Provider, error) {
			return []live.Provider{{Name: "yahoo"}, {Name: "google", Pauses: tc.pauses}}, nil
		}
		wantFinding(t, doctor.Providers(list)(t.Context()), "Provider", tc.status, tc.says)
	}
}
