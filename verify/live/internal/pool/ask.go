package pool

import (
	"errors"
	"time"

	"github.com/mailknock/mailknock/internal/reply"
	"github.com/mailknock/mailknock/internal/smtp"
)

const (
	// tarpitDelay is a little under the second that Postfix and Sendmail sleep before
	// each reply once a connection is past their error limit.
	tarpitDelay = 900 * time.Millisecond
	// slowReply is one that others should not have to queue behind.
	slowReply = 2 * time.Second
	// punishment is a refusal so slow that the next would be slower still, as Courier's are.
	punishment = 5 * time.Second
)

// ask sends a batch and reads its replies. It holds no lock.
func (c *connection) ask(b *batch) {
	recipients := make([]string, len(b.jobs))
	for i, job := range b.jobs {
		recipients[i] = job.Recipient
	}
	watch := time.AfterFunc(slowReply, func() {
		c.pool.mu.Lock()
		defer c.pool.unlock()
		c.markStuck()
	})
	defer watch.Stop()

	b.answers = make([]Answer, 0, len(b.jobs))
	c.client.Timeout, c.client.Trace = c.options.Timeout, b.jobs[0].Trace
	for response, failure := range c.client.Ask(recipients, b.known.perTransaction()) {
		b.failure = failure
		if failure != nil || !c.addResponse(b, response) {
			break
		}
	}
	c.confirmRefusals(b)
	c.client.Trace = nil
}

// outOfStep reports whether the batch's replies may have gone to the wrong recipients.
// A pipelined batch that lacks a reply may have lost any of them, not just the last.
func (b *batch) outOfStep(pipelined bool) bool {
	missing := pipelined && len(b.answers) > 0 && (&Answer{Failure: b.failure}).TimedOut()
	return b.failure != nil && (missing || errors.Is(b.failure, smtp.ErrOutOfStep))
}

// addResponse reports whether to wait for the next.
func (c *connection) addResponse(b *batch, response smtp.Response) bool {
	answer := c.read(smtp.AtRcpt, response.Reply, b.jobs[len(b.answers)].Recipient)
	switch meaning := answer.Meaning; {
	case meaning == reply.NeedsTLS, meaning == reply.NoPipelining, meaning == reply.TooManyErrors,
		response.Closing() && meaning != reply.Greylisted:
		b.failure = &smtp.Error{Stage: smtp.AtRcpt, Reply: response.Reply}
		return false
	case meaning == reply.TooManyRecipients, meaning == reply.Later && response.Code == 452:
		answer.Meaning = reply.Later
		if response.Earlier > 0 {
			answer.Meaning = reply.TooManyRecipients
			b.shown.recipients = min(b.shown.recipients, max(1, response.Accepted))
		}
	case answer.MayBeLimit() && response.Accepted > 0:
		// It may mean that the transaction is full, so it is asked again in one of its own.
		answer.Meaning, b.shown.recipients = reply.TooManyRecipients, 1
	}
	b.answers, b.waits = append(b.answers, answer), append(b.waits, response.Waited)

	c.noteDelay(b, response.Waited)
	if !response.OK() && (response.Code != 452 || answer.Meaning != reply.TooManyRecipients) { // as Postfix counts
		c.errors++
	}
	holdsUpOthers := response.Waited > slowReply && !response.More && len(b.answers) < len(b.jobs)
	punished := response.Waited > punishment && !response.OK()
	b.overrun = response.Closing() || c.errors >= b.shown.errorLimit() || holdsUpOthers || punished
	return !b.overrun || response.More
}

// noteDelay learns the error limit of a host that sleeps before its replies.
func (c *connection) noteDelay(b *batch, waited time.Duration) {
	if waited < tarpitDelay {
		c.slow = 0
		return
	}
	c.slow++
	switch {
	case c.slow == 1 || c.errors == 0 || waited > slowReply:
	case c.pool.paced() && (c.errors < assumed.errors || b.known.patient):
		b.shown.patient = true
	default:
		b.shown.errors = min(b.shown.errors, c.errors)
	}
}

func (c *connection) read(stage smtp.Stage, said smtp.Reply, recipient string) Answer {
	echoes := reply.Context{Stage: stage, Helo: c.options.Helo, From: c.options.From, Recipient: recipient}
	return Answer{Reply: said, Reading: reply.Read(said, echoes)}
}
