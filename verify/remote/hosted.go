package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
)

// Account is one at a hosted verification service. Addresses are sent to that company.
type Account struct {
	Key   string
	URL   string // scheme and host; the default is the service's own
	Retry Retry
	Log   *slog.Logger
}

var errNotTheService = errors.New("malformed reply: it is not the service's JSON")

func (a Account) get(ctx context.Context, defaultURL, path string, query url.Values) (*http.Request, error) {
	return http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(cmp.Or(a.URL, defaultURL), "/")+path+"?"+query.Encode(), nil)
}

// complaint is a hosted service's error message, if it may be about the account.
func (r reply) complaint(message string) string {
	if r.status == http.StatusTooManyRequests || r.status >= 500 {
		return ""
	}
	return strings.ToLower(message)
}

// unexplained is the failure of a reply whose body names no cause that we know. A
// 403 may then be a firewall's, which one odd address can set off, so it does not
// condemn the key.
func (r reply) unexplained() error {
	if r.status == http.StatusForbidden {
		return statusError(r.status)
	}
	return cmp.Or(r.err(), errNotTheService)
}

// opinion is a hosted service's answer, mapped by what it has proved.
type opinion struct {
	service       string
	status, cause string      // the service's own two words for it
	code          verify.Code // empty if we do not know those words
	checks        verify.Checks
	suggestion    string
}

func (o opinion) result(asked address.Address) verify.Result {
	code := cmp.Or(o.code, verify.UnclearReply)
	accepted := code == verify.MailboxExists || code == verify.DomainAcceptsMail
	switch {
	case code == verify.BadSyntax && !isOrdinary(asked): // it passed RFC 5321 and 6531, which services are stricter than
		code = verify.UnusualSyntax
	case o.checks.CatchAll == verify.Yes && accepted:
		code = verify.CatchAll
	}

	result := code.Result()
	if o.checks.Disposable == verify.Yes && (accepted || code == verify.CatchAll || code == verify.Flagged) {
		found := result.Checks // which decide, if the operator trusts the domain
		result = verify.Disposable.Result()
		result.Checks = found
	}
	result.Source = o.service
	result.Reason += fmt.Sprintf(" (%s says %s)", o.service, strings.TrimSuffix(word(o.status)+", "+word(o.cause), ", "))
	result.Checks.Role, result.Checks.Free = o.checks.Role, o.checks.Free
	result.Checks.Disposable = cmp.Or(result.Checks.Disposable, o.checks.Disposable)
	if suggested, err := address.Parse(address.Normalize(o.suggestion)); err == nil && suggested.Wire() != asked.Wire() {
		result.Suggestion = suggested.String()
	}
	return result
}

func isOrdinary(a address.Address) bool {
	return a.Domain == a.ASCIIDomain && strings.Trim(a.Local, "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
}

var notInAWord = regexp.MustCompile(`[^\w-]`)

// word keeps a service's value from being anything but a word in our sentence.
func word(value string) string { return fmt.Sprintf("%.40s", notInAWord.ReplaceAllString(value, "")) }

// describeCredit is the outcome of a hosted service's Ping.
func describeCredit(credits int64) (string, error) {
	if credits <= 0 {
		return "", verify.ErrNoCredit
	}
	return fmt.Sprintf("the key works, and has %d credits", credits), nil
}
