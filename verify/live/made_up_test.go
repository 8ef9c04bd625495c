package live

import (
	"testing"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/verify"
)

func TestADomainsMadeUpAddressNeedsNoSecond(t *testing.T) {
	t.Parallel()
	const checks = 3
	for domain, catchAll := range map[string]verify.Fact{
		`servers: [{}], catch_all: true`:     verify.Yes,
		`servers: [{greylist: {delay: 1h}}]`: verify.Unchecked,
	} {
		w := mailworld.Start(t, `domains: [{name: harbor.com, `+domain+`}]`)
		v := verify.New(verify.Config{Backends: []verify.Backend{start(t, configFor(w))}})
		for range checks {
			if got, err := v.CheckDomain(t.Context(), "harbor.com", verify.Options{}); err != nil || got.CatchAll != catchAll {
				t.Errorf("%s: got %+v, %v", domain, got, err)
			}
		}
		if sent := w.Counters.Recipients.Load(); sent != checks {
			t.Errorf("%s: %d checks asked about %d addresses", domain, checks, sent)
		}
	}
}
