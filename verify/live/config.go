package live

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"github.com/mailknock/mailknock/internal/smtp"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// Config is how a Backend reaches the network. The zero Config uses the
// system's resolvers and stops at depth domain.
type Config struct {
	// DNSServers are recursive resolvers, as host or host:port. The default is the system's.
	DNSServers []string
	// Helo is this host's name and From the envelope sender. Mailboxes are
	// checked only once both are set: probing under a made-up name gets an IP listed.
	Helo, From string
	// Proxy carries all SMTP connections: socks5://[user:password@]host:port, or
	// ssh://user@host for a server that has only sshd.
	Proxy string
	// AllowNets may be dialled besides the public unicast addresses.
	AllowNets []netip.Prefix
	// SMTPTimeout bounds one reply, however many lines it has. The default is 30 s.
	SMTPTimeout time.Duration
	// Rate is the most recipients asked of one provider in a second. The
	// default is 5, and a negative Rate is unpaced.
	Rate float64
	// DailyLimit is the most recipients asked of one provider in 24 hours, when
	// paced. The default is 10,000, and a negative DailyLimit is none.
	DailyLimit int
	// Store, if set, shares the pace, the daily limit and pauses with every other
	// Backend that probes from the same IP address.
	Store Store
	// Log hears of providers that refuse us. The default discards it.
	Log *slog.Logger
	// SharedCache, if set, shares DNS answers with other processes.
	SharedCache verify.SharedCache
}

// Store keeps a small record for each mail provider. The records hold no recipient.
type Store interface {
	// Update calls change for each name with its record, which is nil if there is none,
	// and saves what change returns unless that is nil. No other Update may come between.
	Update(ctx context.Context, names []string, change func(name string, record []byte) []byte) error
	// Records returns those named, or with no names all. One that has not changed for two days may be dropped.
	Records(ctx context.Context, names ...string) (map[string][]byte, error)
}

// Validate names the first setting that cannot work.
func (c Config) Validate() error {
	if strings.ContainsFunc(c.Helo, func(r rune) bool { return r <= ' ' || r > '~' || r == '@' }) {
		return fmt.Errorf("the HELO name %q is not a host name in ASCII", c.Helo)
	}
	if _, err := c.sender(); err != nil && c.From != "" {
		return fmt.Errorf("the sender %q cannot be used: %w", c.From, err)
	}
	_, err := smtp.NewDialer(c.Proxy, c.AllowNets)
	return err
}

// sender is From as it goes on the wire.
func (c Config) sender() (string, error) {
	from, err := address.Parse(address.Normalize(c.From))
	if err == nil && from.NeedsUTF8() {
		err = errors.New("many servers take only ASCII before the @")
	}
	return from.Wire(), err
}
