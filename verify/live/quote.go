package live

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/live/internal/pool"
)

const (
	maxQuotedReply   = 200 // characters
	usualGreylisting = 5 * time.Minute
)

// quote sets a result with the reply that decided it, which may name no other address.
func (p *probe) quote(code verify.Code, reason string, answer *pool.Answer) {
	p.set(code, reason)
	p.result.Checks.Domain, p.result.Obstacle = verify.Yes, answer.Obstacle
	if answer.Reply.Code != 0 {
		text := []rune(answer.Reply.NamingOnly(p.request.Address.Wire()).String())
		if len(text) > maxQuotedReply {
			text = append(text[:maxQuotedReply-1], '…')
		}
		p.result.SMTPReply = string(text)
	}
	if code != verify.TryLater {
		return
	}
	wait := max(namedWait(answer.Reply.Text), answer.Wait(), answer.RetryAfter)
	switch {
	case answer.Obstacle != "":
		wait = max(wait, time.Second)
	case wait == 0 && !p.request.Bulk: // a list has a wait of its own
		wait = usualGreylisting
	}
	p.result.RetryAfterS = int(math.Ceil(wait.Seconds()))
}

var aWait = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:in|for|after|wait) (\d{1,4}) ?(s|m|h)(?:ec|econd|in|inute|our|r)?s?\b`)
})

// namedWait is the wait that a reply names, or zero.
func namedWait(text string) time.Duration {
	match := aWait().FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	count, _ := strconv.Atoi(match[1])
	unit, _ := time.ParseDuration("1" + strings.ToLower(match[2]))
	return min(time.Duration(count)*unit, 24*time.Hour)
}
