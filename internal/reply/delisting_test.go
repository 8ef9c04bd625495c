package reply_test

import (
	"testing"

	"github.com/mailknock/mailknock/internal/reply"
)

func TestDelistingLink(t *testing.T) {
	for _, test := range []struct{ blocker, refusal, want string }{
		{"microsoft", "550 Banned, see https://harbor.com/delist?ip=1.", "https://harbor.com/delist?ip=1"},
		{"microsoft", "550 Client host blocked using Spamhaus", "https://check.spamhaus.org/"},
		{"microsoft", "550 Banned", "https://sender.office.com/"},
		{"SpamCop", "", "https://www.spamcop.net/bl.shtml"},
		{"harbor.com", "550 Banned", ""},
	} {
		if got := reply.DelistingLink(test.blocker, test.refusal); got != test.want {
			t.Errorf("%s, %q: got %q, want %q", test.blocker, test.refusal, got, test.want)
		}
	}
}
