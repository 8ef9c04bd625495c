package domains

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestLookup(t *testing.T) {
	lists := New(Config{
		Disposable: []string{" @Burner.Example ", "*.wegwerf-bücher.de", "tmp.harbor.com", "both.com", "", "@"},
		Trusted:    []string{".YOPMAIL.com.", "harbor.com", "gmial.com", "both.com"},
	})
	for domain, want := range map[string]Traits{
		"quay.com":                     {},
		"gmail.com":                    {Free: true},
		"ymail.com":                    {Free: true},
		"corp.mail.ru":                 {},
		"mailinator.com":               {Disposable: true},
		"a.b.mailinator.com":           {Disposable: true},
		"mymailinator.com":             {},
		"mailinator.com.quay.com":      {},
		"privaterelay.appleid.com":     {Relay: true},
		"ann.anonaddy.com":             {Relay: true},
		"x.burner.example":             {Disposable: true},
		"xn--wegwerf-bcher-4ob.de":     {Disposable: true},
		"tmp.harbor.com":               {Disposable: true},
		"yopmail.com":                  {Trusted: true},
		"x.yopmail.com":                {Trusted: true},
		"gmial.com":                    {Trusted: true},
		"both.com":                     {Trusted: true},
		"":                             {},
		"[192.0.2.1]":                  {},
		strings.Repeat("gmail.", 1000): {},
	} {
		if got := lists.Lookup(domain); got != want {
			t.Errorf("Lookup(%.40q) = %+v, want %+v", domain, got, want)
		}
	}
}

func TestDisposableMX(t *testing.T) {
	lists := New(Config{Disposable: []string{"outlook.com"}, Trusted: []string{"harbor.com"}})
	lists.SetFeeds(Feed{Domains: []string{"sharedhost.com"}})
	for _, test := range []struct {
		domain, host string
		want         bool
	}{
		{"quay.com", "mail2.mailinator.com", true},
		{"quay.com", "SMTP.Yopmail.com.", true},
		{"qa.harbor.com", "mail2.mailinator.com", false},
		{"quay.com", "quay-com.mail.protection.outlook.com", false},
		{"quay.com", "mx.sharedhost.com", false},
		{"quay.com", "", false},
	} {
		if got := lists.DisposableMX(test.domain, test.host); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestFeedCannotMarkWhatIsReal(t *testing.T) {
	lists := New(Config{Trusted: []string{"harbor.com", "real.burner.com"}})
	protected := []string{"com", "co.uk", "sch.uk", "kent.sch.uk", "github.io", "gmail.com", "x.gmail.com", "cloud.com", "mozmail.com", "ann.mozmail.com", "harbor.com"}
	feed := append([]string{" Burner.COM\r", "burner.com", "appleid.com", "gmial.com", "", "<html>", "two words.com"}, protected...)
	if kept := lists.SetFeeds(Feed{Domains: feed}); kept != 3 {
		t.Errorf("kept %d, want 3", kept)
	}
	for _, domain := range append(protected, "quay.co.uk", "oak.kent.sch.uk", "ann.github.io", "privaterelay.appleid.com", "real.burner.com") {
		if lists.Lookup(domain).Disposable {
			t.Errorf("the feed marked %s", domain)
		}
	}
	if got := lists.Lookup("gmial.com"); !got.Disposable || got.Suggestion != "gmail.com" {
		t.Errorf("a listed typo gave %+v", got)
	}
	if !lists.Lookup("x.burner.com").Disposable || New(Config{}).Lookup("burner.com").Disposable {
		t.Error("a feed must mark subdomains, and in its own Lists only")
	}
	if lists.SetFeeds(Feed{Domains: nil}); lists.Lookup("burner.com").Disposable {
		t.Error("the old feed outlived the new")
	}
}

func TestFeedSwapLeavesNoGap(t *testing.T) {
	lists, feed := New(Config{}), []string{"burner.com"}
	lists.SetFeeds(Feed{Domains: feed})
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() {
		for range 1000 {
			lists.SetFeeds(Feed{Domains: feed})
		}
	})
	for range 1000 {
		if !lists.Lookup("burner.com").Disposable {
			t.Fatal("a lookup saw no feed")
		}
	}
}

func TestIsRole(t *testing.T) {
	for local, want := range map[string]bool{
		"postmaster": true, "info+shop": true, "no-reply": true, "no_reply": true, "do.not.reply": true, "noreply": true,
		"anna": false, "anna+info": false, "h.r": false, "infoanna": false, "": false,
	} {
		if got := IsRole(local); got != want {
			t.Errorf("IsRole(%q) = %v", local, got)
		}
	}
}

func TestListsAreCanonicalAndDisjoint(t *testing.T) {
	seen := map[string]bool{}
	for _, list := range []string{disposableList, providerList, freeList, relayList, realList} {
		for name := range names(list) {
			if seen[name] || exists(name) || !slices.Equal(slices.Collect(canonicalNames([]string{name})), []string{name}) {
				t.Errorf("%q is listed twice, a public suffix, or misspelled", name)
			}
			seen[name] = true
		}
	}
	if size := BuiltInDisposable(); size < 300 {
		t.Errorf("only %d disposable domains", size)
	}
}

var lookups = []struct{ kind, domain string }{
	{"provider", "gmail.com"},
	{"disposable", "mailinator.com"},
	{"company", "harbor-freight.com"},
	{"lookalike", "homemade.com"},
	{"typo", "hotmial.com"},
	{"ending", "yahoo.con"},
}

// A mistyped ending is not ordinary: the public suffix list allocates to judge it.
func TestOrdinaryLookupsDoNotAllocate(t *testing.T) {
	lists := New(Config{Trusted: []string{"quay.com"}})
	for _, domain := range []string{"gmail.com", "mailinator.com", "harbor.com", "harbor.com.au", "cs.harbor.ac.uk", "x.quay.com"} {
		if n := testing.AllocsPerRun(10, func() { lists.Lookup(domain); IsRole("anna+x") }); n != 0 {
			t.Errorf("%s: %v allocations", domain, n)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	lists := New(Config{})
	for _, lookup := range lookups {
		b.Run(lookup.kind, func(b *testing.B) {
			for b.Loop() {
				lists.Lookup(lookup.domain)
			}
		})
	}
}

func BenchmarkIsRole(b *testing.B) {
	for b.Loop() {
		IsRole("anna.lee")
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		loadBuiltIn()
		loadProviders()
		loadRoles()
	}
}

func BenchmarkSetFeed(b *testing.B) {
	feed := make([]string, 300_000)
	for i := range feed {
		feed[i] = fmt.Sprintf("burner%d.com", i)
	}
	for b.Loop() {
		New(Config{}).SetFeeds(Feed{Domains: feed})
	}
}
