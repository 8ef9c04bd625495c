package doctor

import (
	"context"
	"time"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/address"
	"github.com/mailknock/mailknock/verify/remote"
)

const proberWait = 12 * time.Second

// Prober checks another mailknock, and then that it can check mailboxes: it is asked about
// the postmaster of a big provider or, if its DNS knows none, of ownDomain.
func Prober(backend *remote.Backend, ownDomain string) Check {
	return func(ctx context.Context) []Finding {
		findings := Backend(backend, "MAILKNOCK_REMOTE_URL", "MAILKNOCK_REMOTE_TOKEN")(ctx)
		if findings[0].Status != OK {
			return findings
		}
		finding := tryProber(ctx, backend, mx.Landmarks[0])
		if finding.Status == Warning && ownDomain != "" {
			finding = tryProber(ctx, backend, ownDomain)
		}
		return append(findings, finding)
	}
}

func tryProber(ctx context.Context, backend verify.Backend, domain string) Finding {
	const check, advice = subject("Mailbox checks by remote"), "Run `mailknock doctor` on that server."
	result, err := backend.Check(ctx, verify.Request{
		Address: address.Address{Local: "postmaster", Domain: domain, ASCIIDomain: domain},
		Options: verify.Options{Depth: verify.DepthMailbox, Timeout: proberWait},
	})
	switch code := result.Code; {
	case err != nil:
		return check.is(Failed, "%s", plain(err)).so(advice)
	case code == verify.MailboxNotChecked, code == verify.DomainAcceptsMail:
		return check.is(Failed, "that server checks only domains").so("Run `mailknock setup` on it.")
	case code == verify.ProbeBlocked:
		return check.is(Failed, "%s has it blocked: %.300s", domain, result.SMTPReply).so(advice)
	case code == verify.Unreachable, code == verify.Timeout:
		return check.is(Failed, "it cannot reach the mail servers of %s: its outbound port 25 is closed, or its proxy is down", domain).so(advice)
	case code == verify.DNSFailure:
		return check.is(Failed, "its resolver fails").so(advice)
	case result.Depth == verify.DepthMailbox, result.SMTPReply != "":
		return check.is(OK, "it reaches the mail servers of %s", domain)
	}
	return check.is(Warning, "it could not be tried at %s: %s", domain, result.Reason).so(advice)
}
