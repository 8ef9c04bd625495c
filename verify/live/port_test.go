package live

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/verify"
)

func unrelated(n int, server mailworld.Server) *mailworld.Spec {
	spec := new(mailworld.Spec)
	for i := range n {
		spec.Domains = append(spec.Domains, crowd(fmt.Sprintf("firm%d.com", i), 1, &server))
	}
	return spec
}

func TestAClosedPortIsNamedAndHeals(t *testing.T) {
	t.Parallel()
	spec := unrelated(9, mailworld.Server{})
	w := spec.Start(t)
	w.PortClosed.Store(true)
	b, addresses := start(t, configFor(w)), addressesOf(spec.Cases())
	if got := checkOne(t, b, addresses[0], time.Minute); got.Code != verify.Unreachable || !strings.HasSuffix(got.Reason, portMayBeClosed) {
		t.Errorf("after one failure: %+v", got)
	}
	checkList(t, b, addresses[:8], 0)
	if got := checkOne(t, b, addresses[0], time.Minute); got.Code != verify.Unreachable || got.Obstacle != verify.PortClosed {
		t.Errorf("after eight: %+v", got)
	}
	w.PortClosed.Store(false)
	for _, text := range []string{addresses[8], addresses[0]} {
		waitFor(t, text+" is confirmed", func() bool { return checkOne(t, b, text, time.Minute).Code == verify.MailboxExists })
	}
}

func TestDeadHostsAtTheHeadOfAListAreNoClosedPort(t *testing.T) {
	t.Parallel()
	spec, late := unrelated(30, mailworld.Server{Down: mailworld.Refusing}), crowd("late.com", 1, &mailworld.Server{})
	late.DNSFaults = map[string]mailworld.DNSFault{"@": mailworld.DropFirst}
	spec.Domains = append([]*mailworld.Domain{late}, spec.Domains...)
	for _, got := range checkList(t, start(t, configFor(spec.Start(t))), addressesOf(spec.Cases()), 0) {
		if got.Obstacle == verify.PortClosed {
			t.Fatalf("%+v", got)
		}
	}
}

func TestAListOfOnlyDeadHostsIsNoClosedPort(t *testing.T) {
	t.Parallel()
	spec := unrelated(9, mailworld.Server{Down: mailworld.Refusing})
	dead := addressesOf(spec.Cases())
	spec.Domains = append(spec.Domains, crowd("outlook.com", 1, &mailworld.Server{}))
	w := spec.Start(t)
	for _, got := range checkList(t, start(t, configFor(w)), dead, 0) {
		if got.Code != verify.Unreachable || got.Obstacle != "" {
			t.Fatalf("%+v", got)
		}
	}
	if probes := w.Counters.Recipients.Load(); probes != 0 {
		t.Errorf("the landmark was asked about %d recipients", probes)
	}
}

func TestADeadProxyIsNamed(t *testing.T) {
	spec := unrelated(9, mailworld.Server{})
	config, gone := configFor(spec.Start(t)), mailworld.Start(t, "walled: true")
	gone.Close()
	config.Proxy = gone.Proxy
	for _, got := range checkList(t, start(t, config), addressesOf(spec.Cases()), 0) {
		if got.Code != verify.Unreachable || got.Obstacle != verify.ProxyDown {
			t.Errorf("%+v", got)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, config := range []Config{{Helo: "a\r\nDATA"}, {From: "nobody"}, {From: "zoë@harbor.com"}, {Proxy: "http://127.0.0.1:1"}} {
		if _, err := start(t, config).Check(t.Context(), request(t, "ann@example.com", verify.Options{})); err == nil || config.Validate() == nil {
			t.Errorf("%+v passes", config)
		}
	}
}
