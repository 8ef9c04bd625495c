//go:build trial

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// slowLink is a server behind a link that can lose the answer to a form.
type slowLink struct {
	server
	holdNext, held atomic.Bool
}

func (sh shell) serveOverSlowLink() *slowLink {
	link, address := new(slowLink), "127.0.0.1:"+unusedPort(sh.t)
	front := startProxy(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", address },
		ModifyResponse: func(answer *http.Response) error {
			if answer.Request.Method == http.MethodPost && link.holdNext.Swap(false) {
				link.held.Store(true)
				<-answer.Request.Context().Done() // until the browser gives it up
			}
			return nil
		},
	})
	sh.t.Cleanup(front.Close)
	link.server = sh.with("MAILKNOCK_LISTEN="+address, "MAILKNOCK_PUBLIC_URL="+front.URL).serve("--mock")
	return link
}

// doubleClick presses a button again while the first answer is on its way.
func (l *slowLink) doubleClick(b browser, label, outcome string) {
	b.t.Helper()
	l.held.Store(false)
	l.holdNext.Store(true)
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{
		const button = [...document.querySelectorAll("button")].find((b) => b.textContent == %q);
		button.click();
		setTimeout(() => button.click(), 500);
	}`, label)))
	b.shows(outcome)
	equal(b.t, "the first answer was lost", l.held.Load(), true)
}

// goTo is open for a page whose script leads on to one with this text.
func (b browser) goTo(address, text string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("document.body.replaceChildren(); location.assign(%q)", address)))
	b.shows(text)
}

// openRemembered opens a consent page, which must lead on to the signed-in one.
func (b browser) openRemembered(consentURL string) {
	b.t.Helper()
	b.goTo(consentURL, "is knocking")
	eventually(b.t, "the browser to be remembered", func() bool {
		const signedIn = `document.readyState == "complete" && !!document.querySelector("form[data-console]")`
		there, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](signedIn)) // it fails while the page changes
		return there
	})
}

func (b browser) textOf(selector string) string {
	b.t.Helper()
	return read(b, chromedp.Text(chromedp.CSS(selector)))
}

func TestTrialDoubleClicksOnASlowLink(t *testing.T) {
	sh := newShell(t)
	s := sh.serveOverSlowLink()
	b := openBrowser(t)
	a := s.register("An app", startCallback(t))
	b.open(s.consentURL(a))
	s.doubleClick(b, "Approve", "Back in the app")
	checkApproved(b, s.server, a)

	b.open(s.signInLink())
	b.press("Connect")
	b.fill("name", "prod")
	s.doubleClick(b, "Create key", "Copy your new key")
	key := b.textOf("#new-key code")
	b.do(chromedp.Reload())
	equal(t, "the key after a reload", b.textOf("#new-key code"), key)
	equal(t, "its status", s.ask(key, "alice@example.com").status, http.StatusOK)
	equal(t, "the keys", strings.Count(sh.run("token", "list").exits(0).stdout.String(), "prod"), 1)

	b.fill("member", "Anna")
	s.doubleClick(b, "Invite", "Send this link")
	b.open(b.textOf("#new-invitation code"))
	s.doubleClick(b, "Join", "Sign out")
}

func TestTrialAnAppsOwnScheme(t *testing.T) {
	b, s := openBrowser(t), newShell(t).serve("--mock")
	a := s.register("Cursor", "cursor://anysphere.cursor-mcp/oauth/callback")
	opened := make(chan string, 1)
	must(t, chromedp.Listen(b.ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && strings.HasPrefix(sent.Request.URL, a.callback) {
			opened <- sent.Request.URL
		}
	}))
	b.open(s.consentURL(a))
	b.do(chromedp.Click(chromedp.CSS("[value=approve]")))
	b.shows("is approved", "That is done")
	b.screenshot("done")

	eventually(t, "the app to be opened", func() bool { return len(opened) > 0 })
	back, err := url.Parse(<-opened)
	must(t, err)
	equal(t, "the status", s.ask(s.redeem(a, back.Query().Get("code")).Access, "alice@example.com").status, http.StatusOK)
}

func TestTrialRevokingInAnOldTab(t *testing.T) {
	sh := newShell(t)
	b, s := openBrowser(t), sh.serve("--mock")
	sh.newKey("prod")
	b.open(s.signInLink())
	b.press("Connect")

	sh.run("token", "revoke", "prod").exits(0)
	key := sh.newKey("prod")
	b.confirm("Revoke prod")
	b.shows("API keys", "prod")
	equal(t, "the new key's status", s.ask(key, "alice@example.com").status, http.StatusOK)
}

// cookies is the header that the browser would send to its page.
func (b browser) cookies() string {
	b.t.Helper()
	all, err := chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})
	must(b.t, err)
	var pairs []string
	for _, cookie := range all.Cookies {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	return strings.Join(pairs, "; ")
}

func TestTrialEveryWayLeadsToTheConsole(t *testing.T) {
	b, s := openBrowser(t), newShell(t).serve("--mock")
	b.open(s.signInLink())
	b.press("Status")
	bookmark := b.location()
	withFirstCookie, err := http.NewRequest(http.MethodGet, bookmark, nil)
	must(t, err)
	withFirstCookie.Header.Set("Cookie", b.cookies())
	equal(t, "the first cookie", fetch(t, newPerson(t), withFirstCookie).status, http.StatusOK)

	for path, page := range map[string]string{"/console": "Sign out", "/signin": "Sign out", "/console/outdated/lists": "Clean a list"} {
		b.goTo(s.url+path, page)
	}

	b.open(s.signInLink())
	b.press("Sign out")
	equal(t, "the first cookie after signing out", fetch(t, newPerson(t), withFirstCookie).status, http.StatusSeeOther)

	b.open(bookmark)
	b.shows("Who’s there?")
	b.screenshot("sign-in")
	b.open(s.signInLink())
	equal(t, "the page", b.location(), bookmark)
}

func TestTrialAMembersClientIsTheirsWhereOneClickIsEnough(t *testing.T) {
	sh := newShell(t)
	anna, s := openBrowser(t), sh.serve("--mock")
	anna.open(strings.TrimSpace(sh.run("invite", "Anna").exits(0).stdout.String()))
	anna.press("Join")
	anna.openRemembered(s.consentURL(s.register("An app", startCallback(t))))
	anna.shows("as Anna")
}

func TestTrialAMemberJoinsAndIsRemoved(t *testing.T) {
	sh := newShell(t, "MAILKNOCK_PASSPHRASE="+trialPassphrase)
	owner, anna, s := openBrowser(t), openBrowser(t), sh.serve("--mock")
	a := s.register("Claude Code", startCallback(t))
	anna.open(s.consentURL(a))
	anna.open(strings.TrimSpace(sh.run("invite", "Anna").exits(0).stdout.String()))
	anna.screenshot("join")
	anna.press("Join")
	anna.screenshot("consent")
	anna.press("Approve")
	token := s.redeem(a, decision(anna).Get("code")).Access
	anna.goTo(s.url+"/console", "Sign out")
	anna.press("Connect")
	anna.screenshot("connect-as-member")

	owner.open(s.url + "/signin")
	owner.fill("passphrase", trialPassphrase)
	owner.press("Sign in")
	owner.press("Connect")
	contains(t, owner.textOf(".member"), "Anna", "Claude Code")
	owner.fill("member", "Ben")
	owner.press("Invite")
	owner.screenshot("connect-as-owner")

	equal(t, "her app before", s.ask(token, "alice@example.com").status, http.StatusOK)
	owner.confirm("Remove Anna")
	equal(t, "her app after", s.ask(token, "alice@example.com").status, http.StatusUnauthorized)
	anna.press("Lists")
	anna.shows("Who’s there?")

	a = s.register("The owner’s app", startCallback(t))
	owner.openRemembered(s.consentURL(a))
	owner.press("Approve")
	checkApproved(owner, s, a)
}
