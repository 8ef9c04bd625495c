package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

var smtpIdentity = []string{"MAILKNOCK_SMTP_HELO=probe.harbor.com", "MAILKNOCK_SMTP_FROM=check@harbor.com"}

// opens is the status with which a link answers a browser.
func opens(t *testing.T, person *http.Client, link string) int {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, strings.TrimSpace(link), nil)
	must(t, err)
	return fetch(t, person, request).status
}

func TestSignInPrintsALinkThatEndsTheLast(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	s := sh.serve("--mock")
	equal(t, "the new link", opens(t, newPerson(t), sh.run("signin").exits(0).stdout.String()), http.StatusSeeOther)
	equal(t, "the old link", opens(t, newPerson(t), s.signInLink()), http.StatusForbidden)
}

func TestLinksAreMadeWithoutTheServersSettings(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.with("MAILKNOCK_PASSPHRASE=only the server knows").serve("--mock")
	equal(t, "the sign-in link", opens(t, newPerson(t), sh.run("signin").exits(0).stdout.String()), http.StatusSeeOther)

	invitation := sh.run("invite", "Anna").exits(0).says("bounced or opted out", "only on the server's own machine").stdout.String()
	equal(t, "the invitation", opens(t, newPerson(t), invitation), http.StatusOK)
	sh.run("members").exits(0).prints("Anna", "never")
	sh.run("members", "list").exits(0).prints("Anna")
	sh.run("members", "remove", "anna").exits(0)
	equal(t, "the invitation of one who was removed", opens(t, newPerson(t), invitation), http.StatusForbidden)
	sh.run("members", "remove", "anna").exits(2).says(`no member is named "anna"`)
	sh.run("invite").exits(2).says("mailknock invite Anna")
	sh.run("invite", "Anna", "Smith").exits(2).says("in quotes")
	lacks(t, sh.with("MAILKNOCK_PUBLIC_URL=https://verify.harbor.com").run("invite", "Ben").exits(0).stderr.String(), "own machine")
}

func TestTheManualsPassphraseStartsNoServer(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.write(".env", blocks(readText(t, repository("docs", "team.md")), "sh")[0])
	sh.run("serve", "--mock").exits(2).says("MAILKNOCK_PASSPHRASE is too easy")
}

func TestTheMockKeepsOneClickDespiteAnIdentity(t *testing.T) {
	t.Parallel()
	s := newShell(t, smtpIdentity...).serve("--mock")
	_, tokens := s.login("")
	equal(t, "the status", s.ask(tokens.Access, "alice@example.com").status, http.StatusOK)
}

func TestHistoryEndsOneClickOnARunningServer(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	s := sh.serve("--mock")
	consent := strings.TrimPrefix(s.consentURL(s.register("e2e", "http://127.0.0.1/callback")), s.url)
	contains(t, s.get("", consent).body, ">Approve<")

	sh.write("bounces.txt", "anna@harbor.com\n")
	sh.run("history", "add", "bounces.txt", "--as", "bounced").exits(0)
	contains(t, s.get("", consent).body, "Only the owner may approve")
}

func TestTheOwnerIsToldWhomOneClickLetIn(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "MAILKNOCK_DEPTH=syntax")
	s := sh.serve()
	client := s.register("Night agent", "http://127.0.0.1:1/callback")
	token := s.redeem(client, approve(t, s.consentURL(client), "").Query().Get("code")).Access
	greeting := func(settings ...string) string {
		next := sh.with(settings...).serve()
		next.signInLink()
		next.stop()
		return next.stdout.String()
	}
	lacks(t, greeting(), "Night agent")
	contains(t, greeting(smtpIdentity...), "Night agent", "mailknock token revoke-clients")
	contains(t, greeting("MAILKNOCK_PASSPHRASE=only the server knows"), "Night agent")

	sh.write("bounces.txt", "anna@harbor.com\n")
	sh.run("history", "add", "bounces.txt", "--as", "bounced").exits(0).says("Night agent")
	lacks(t, sh.run("history", "add", "bounces.txt", "--as", "unsubscribed").exits(0).stderr.String(), "Night agent")

	equal(t, "the status before", s.ask(token, "ben@harbor.com").status, http.StatusOK)
	sh.run("token", "revoke-clients").exits(0).says("Revoked 1 client")
	eventually(t, "the client's refusal", func() bool { return s.ask(token, "ben@harbor.com").status == http.StatusUnauthorized })
}

func TestTheOwnerIsToldOfADocumentThatCannotBeFetched(t *testing.T) {
	t.Parallel()
	publisher := httptest.NewUnstartedServer(http.NotFoundHandler())
	publisher.Config.ErrorLog = log.New(io.Discard, "", 0) // of its refused certificate
	publisher.StartTLS()
	t.Cleanup(publisher.Close)
	sh := newShell(t, "MAILKNOCK_SMTP_ALLOW_NETS=127.0.0.1/32")
	local := sh.serve("--mock") // for its port, which a published server does not print
	local.stop()
	s := sh.with("MAILKNOCK_LISTEN="+local.address(), "MAILKNOCK_PUBLIC_URL=https://verify.harbor.com", "MAILKNOCK_PASSPHRASE=only the server knows").serve("--mock")
	s.url = local.url

	contains(t, s.get("", "/authorize?client_id="+publisher.URL+"/client.json").body, "outbound HTTPS")
	contains(t, s.stop(), "outbound HTTPS")
	sh.run("doctor", "--mock").prints("WARNING  Connecting apps", "certificate", "API key")
}
