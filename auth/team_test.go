package auth_test

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mailknock/mailknock/auth"
)

func (n *node) invite(name string) auth.Invitation {
	return must(n.auth.Team().Invite(n.t.Context(), name))
}

// join presses an invitation's button, whatever its page said.
func (b *browser) join(link string) answer {
	b.open(link)
	return b.post(must(url.Parse(link)).RequestURI(), nil)
}

// member returns the browser of a member who has joined, and their console's path.
func (n *node) member(name string) (*browser, string) {
	b := n.browser()
	return b, b.join(n.invite(name).URL).location()
}

func TestAnInvitationLetsOneBrowserIn(t *testing.T) {
	n := start(t, auth.Config{Passphrase: passphrase})
	link := n.invite("Anna").URL
	n.browser().open(link).want(200, "Anna") // a preview in a chat
	n.browser().post(must(url.Parse(link)).RequestURI(), nil).want(403, "cookies")

	anna, late := n.browser(), n.browser()
	late.open(link).want(200)
	anna.join(link).want(303)
	console := anna.join(link).location() // a double click
	anna.get(console).want(200, "Anna")

	late.open(link).want(403, "has been used")
	late.join(link).want(403, "has been used")
	late.get(console).want(303)
	n.pass(time.Minute)
	anna.join(link).want(403)
}

func TestInvitationsEnd(t *testing.T) {
	for name, end := range map[string]func(*node, auth.Member){
		"with time":       func(n *node, _ auth.Member) { n.pass(7 * day) },
		"by a newer one":  func(n *node, _ auth.Member) { n.invite("ÅSA") },
		"with the member": func(n *node, m auth.Member) { must(0, n.auth.Team().Remove(t.Context(), m.ID)) },
	} {
		t.Run(name, func(t *testing.T) {
			n := start(t, auth.Config{})
			invitation, b := n.invite("Åsa"), n.browser()
			b.open(invitation.URL).want(200)
			end(n, invitation.Member)
			b.open(invitation.URL).want(403)
			b.join(invitation.URL).want(403)
		})
	}
}

func TestNoInvitationMakesAnOwner(t *testing.T) {
	n := start(t, auth.Config{})
	for _, name := range []string{"Owner", " OWNER ", "", "a\x1b[2J"} {
		if _, err := n.auth.Team().Invite(t.Context(), name); !errors.As(err, new(*auth.UserError)) {
			t.Errorf("inviting %q: %v", name, err)
		}
	}
	link := n.signInLink()
	n.browser().open(strings.Replace(n.invite("Anna").URL, "/join", "/signin", 1)).want(403)
	anna, console := n.member("Anna")
	anna.join(strings.Replace(link, "/signin", "/join", 1)).want(403)

	ownersConsole := n.auth.ConsolePath(auth.Owner.ID)
	if page := anna.get(console).want(200); strings.Contains(page.body, ownersConsole) {
		t.Error("a member learns the owner's path")
	}
	copied := anna.copyOf(console)
	copied.get(ownersConsole + "status").want(403)
	member := must(n.auth.Team().Members(t.Context()))[0]
	for _, suffix := range []string{"", ".owner"} {
		n.browser().with("Cookie", strings.ReplaceAll(copied.header.Get("Cookie"), "."+member.ID, suffix)).get(console).want(303)
	}

	must(0, n.auth.Team().Remove(t.Context(), auth.Owner.ID))
	n.browser().open(link).want(303)
}

func TestAnInvitationLeadsBackToTheApproval(t *testing.T) {
	n := start(t, auth.Config{Passphrase: passphrase})
	path, b := n.register(callback).authorizePath(), n.browser()
	b.get(path).want(200, "Open your invitation")
	b.get(b.join(n.invite("Anna").URL).location()).want(200, ">Approve<", "Anna")
}

func TestOneClientIsAnotherCallerForEachWhoApprovesIt(t *testing.T) {
	n := start(t, auth.Config{Passphrase: passphrase})
	client := n.register(callback)
	anna, _ := n.member("Anna")
	annasLaptop, _ := n.member("anna")
	ben, _ := n.member("Ben")
	callerOf := func(issued tokens) auth.Caller { return decode[auth.Caller](n.call(issued.Access).want(200)) }

	owners, annas, bens := callerOf(client.connect()), callerOf(client.approvedBy(anna)), callerOf(client.approvedBy(ben))
	for _, pair := range [][2]auth.Caller{{annas, owners}, {owners, annas}, {annas, bens}} {
		if pair[0].Sees(pair[1].ID) {
			t.Errorf("%v sees %v", pair[0], pair[1])
		}
	}
	if again := callerOf(client.approvedBy(annasLaptop)); again != annas || again.Name != "Anna’s Test app" {
		t.Errorf("%v became %v", annas, again)
	}
}

func TestRemovingAMemberEndsAllTheirAccess(t *testing.T) {
	n := start(t, auth.Config{Passphrase: passphrase})
	client := n.register(callback)
	anna, console := n.member("Anna")
	ben, _ := n.member("Ben")
	annas, bens := client.approvedBy(anna), client.approvedBy(ben)
	unredeemed := anna.approveSignedIn(anna.get(client.authorizePath()).ticket()).sentBack().Get("code")
	open := anna.get(client.authorizePath()).ticket()
	member := must(n.auth.Team().Members(t.Context()))[0]
	callers := []string{member.ID, decode[auth.Caller](n.call(annas.Access).want(200)).ID}
	wantAccess := func(want bool) {
		for _, caller := range callers {
			if got := must(n.db.HasAccess(t.Context(), caller)); got != want {
				t.Errorf("%s has access: %v", caller, got)
			}
		}
	}
	wantAccess(true)

	must(0, n.auth.Team().Remove(t.Context(), member.ID))
	n.member("Anna") // a namesake inherits nothing
	wantAccess(false)
	n.call(annas.Access).want(401)
	client.refresh(annas.Refresh).want(400)
	client.redeem(unredeemed).want(400)
	if anna.approveSignedIn(open).sentBack().Has("code") {
		t.Error("a removed member approved a client")
	}
	anna.get(console).want(303)
	n.call(bens.Access).want(200)
}

func TestMembersOutliveAChangeOfPassphrase(t *testing.T) {
	n := start(t, auth.Config{Passphrase: passphrase})
	anna, console := n.member("Anna")
	anna.node = n.sibling(auth.Config{Passphrase: "another passphrase"})
	n.pass(30 * day)
	anna.get(console).want(200)
}

func TestRevokingTheOwnersClientsSparesMembers(t *testing.T) {
	n := startPublic(t, loopback)
	client := app{n, startPublisher(t, n).url + "/client.json"}
	anna, _ := n.member("Anna")
	owners, annas := client.connect(), client.approvedBy(anna)
	if count := must(auth.RevokeOwnersClients(t.Context(), n.db)); count != 1 {
		t.Errorf("%d clients were revoked", count)
	}
	n.call(owners.Access).want(401)
	n.call(annas.Access).want(200)
}
