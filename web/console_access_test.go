package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/mailknock/mailknock/internal/config"
)

// find returns the first group of a pattern that must be on the page.
func (p page) find(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.body)
	if match == nil {
		p.t.Fatalf("%s: no %s in:\n%s", p.url, pattern, p.body)
	}
	return match[1]
}

// target is what the button that revokes or removes the thing of this name sends.
func (p page) target(name string) string {
	p.t.Helper()
	return p.find(`(?s)aria-label="\w+ ` + regexp.QuoteMeta(name) + `".*?name="target" value="(.+?)"`)
}

func (v visitor) submit(target string, form url.Values) page {
	return v.send(http.MethodPost, target, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// The example pair of RFC 7636, appendix B.
const challenge, verifier = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM", "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"

// askConsent opens the consent page for a new client.
func (v visitor) askConsent(name string) page {
	registration := `{"client_name": "` + name + `", "redirect_uris": ["` + v.site + `/healthz"]}`
	id := v.send(http.MethodPost, "/register", "application/json", strings.NewReader(registration)).want(201).find(`"client_id":"(\w+)"`)
	return v.get("/authorize?response_type=code&code_challenge_method=S256&code_challenge=" + challenge + "&client_id=" + id)
}

// connectApp approves a new client, and returns it with its token.
func (v visitor) connectApp(name string) visitor {
	consent := v.askConsent(name)
	back := v.submit("authorize", url.Values{"decision": {"approve"}, "ticket": {consent.find(`name="ticket" value="(.+?)"`)}}).want(200)
	issued := v.submit("/token", url.Values{
		"grant_type": {"authorization_code"}, "code_verifier": {verifier},
		"client_id": consent.Request.URL.Query()["client_id"], "code": back.Request.URL.Query()["code"],
	})
	return v.stranger().with("Authorization", "Bearer "+issued.find(`"access_token":"(.+?)"`))
}

const (
	keyPattern        = `(mk_\w+)`
	invitationPattern = `(/join\?token=\w+)`
)

// invite returns the browser of a new member.
func (v visitor) invite(name string) visitor {
	link, member := v.post("members", "member", name).want(200, "bounced or opted out").find(invitationPattern), v.stranger()
	member.get(link).want(200, "Join")
	member.root = member.submit(link, nil).want(200, "Sign out").url
	return member
}

// startList starts one through REST, and returns its id.
func (v visitor) startList(name, address string) string {
	body := strings.NewReader(`{"name": "` + name + `", "addresses": ["` + address + `"]}`)
	return v.send(http.MethodPost, "/v1/lists", "application/json", body).find(`"id":"(.+?)"`)
}

func TestClients(t *testing.T) {
	owner := signIn(t, nil)
	client := owner.connectApp(markup)
	client.get("/v1/verify?address=anna@harbor.com").want(200)
	client.get("connect").want(200, "Who’s there?")

	id := owner.get("connect").want(200).target(escaped)
	for range 2 {
		owner.post("clients/revoke", "target", id).want(200, "None yet").lacks(escaped)
	}
	client.get("/v1/verify?address=anna@harbor.com").want(401)
}

func TestAFormSentTwiceMakesOneSecretAndRevivesNone(t *testing.T) {
	owner := signIn(t, nil)
	for _, test := range []struct{ action, field, secret, end string }{
		{"connect", "name", keyPattern, "keys/revoke"},
		{"members", "member", invitationPattern, "members/remove"},
	} {
		form := url.Values{"nonce": {owner.get("connect").find(`name="nonce" value="(\w+)"`)}, test.field: {"prod"}}
		first, second := owner.submit(test.action, form).want(200), owner.submit(test.action, form).want(200)
		if a, b := first.find(test.secret), second.find(test.secret); a != b {
			t.Errorf("%s, and then %s", a, b)
		}
		owner.post(test.end, "target", second.target("prod")).want(200).lacks("<bdi>prod")
		owner.submit(test.action, form).want(400, "this form made").lacks("<bdi>prod", first.find(test.secret))
	}
}

func TestRevokingInAnOldTabSparesANamesake(t *testing.T) {
	owner := signIn(t, nil)
	old := owner.post("connect", "name", "prod").target("prod")
	owner.post("keys/revoke", "target", old).want(200)
	key := owner.post("connect", "name", "prod").find(keyPattern)
	owner.post("keys/revoke", "target", old).want(200, "<bdi>prod")
	owner.stranger().with("Authorization", "Bearer "+key).get("/v1/verify?address=anna@harbor.com").want(200)
}

func TestAMemberSeesOnlyTheirOwnLists(t *testing.T) {
	owner := signIn(t, nil)
	anna, ben := owner.invite("Anna"), owner.invite("Ben")
	annasApp := anna.connectApp("Agent")
	uploadBy := func(v visitor, name string) string {
		_, id, _ := strings.Cut(v.upload(name, "anna@harbor.com").want(200).url, "/lists/")
		return id
	}
	own := []string{uploadBy(anna, "mine.csv"), annasApp.startList("my app’s", "anna@harbor.com")}
	foreign := []string{
		uploadBy(owner, "precious 1"), owner.connectApp("Agent").startList("precious 2", "anna@harbor.com"),
		uploadBy(ben, "precious 3"), ben.connectApp("Agent").startList("precious 4", "anna@harbor.com"),
	}

	anna.post("", "address", "anna@harbor.com").want(200, "Mailbox confirmed")
	anna.get("lists").want(200, "mine.csv", "my app’s", "Anna’s Agent").lacks("precious")
	for _, id := range own {
		anna.await("lists/"+id, "Your list is ready")
		anna.get("lists/"+id+"/download").want(200, "anna@harbor.com")
	}
	for _, id := range foreign {
		anna.get("lists/" + id).want(404)
		anna.get("lists/" + id + "/download").want(404)
		anna.post("lists/"+id, "column", "1").want(404)
		anna.post("lists/delete", "target", id).want(200) // as for a list that is gone: the owner still has it, below
		annasApp.get("/v1/lists/" + id).want(404)
	}
	annasApp.get("/v1/lists").want(200, "my app’s").lacks("precious", "mine.csv")
	owner.get("lists").want(200, "mine.csv", "my app’s", "precious 1", "precious 2", "precious 3", "precious 4")
}

func TestAMemberGetsNothingOfTheOwners(t *testing.T) {
	owner := signIn(t, nil)
	anna, ben := owner.invite(markup), owner.invite("precious member")
	annasApp := anna.connectApp("Her app")
	owner.connectApp("precious app")
	ben.connectApp("precious too")
	all := owner.post("connect", "name", "precious key").want(200, escaped, "Her app")

	anna.get("connect").want(200, escaped, "Her app", "claude mcp add").lacks("precious", "Create key", "Invite", "Status", "History", "stdio")
	for _, refused := range []page{
		anna.get("status"), anna.post("status", "", ""), anna.post("status/resume", "target", "google"), anna.get("members"),
		anna.get("history"), anna.post("history", "", ""), anna.post("history/undo", "target", "a"),
		anna.post("history/address", "address", "anna@harbor.com"), anna.post("history/forget", "target", "anna@harbor.com"),
		annasApp.send(http.MethodPost, "/v1/history", "application/json", strings.NewReader(`{"as": "bounced", "addresses": ["anna@harbor.com"]}`)),
		anna.post("connect", "name", "forged"), anna.post("keys/revoke", "target", all.target("precious key")),
		anna.post("members", "member", "precious member"), anna.post("members/remove", "target", all.target("precious member")),
		anna.post("clients/revoke", "target", all.target("precious app")), anna.post("clients/revoke", "target", all.target("precious too")),
	} {
		refused.want(403).lacks("precious", "mk_", "/join")
	}
	owner.get("connect").want(200, "precious key", "precious member", "precious app", "precious too").lacks("forged")

	anna.post("clients/revoke", "target", all.target("Her app")).want(200, "None yet")
	annasApp.get("/v1/verify?address=anna@harbor.com").want(401)
	owner.post("members/remove", "target", all.target(escaped)).want(200).lacks(escaped)
	anna.get("").want(200, "Who’s there?")
}

func TestWhatEndsOneClick(t *testing.T) {
	for name, settings := range map[string]config.Variables{
		"an SMTP identity": {"MAILKNOCK_SMTP_HELO": "probe.harbor.com", "MAILKNOCK_SMTP_FROM": "check@harbor.com"},
		"a Kickbox key":    {"MAILKNOCK_KICKBOX_KEY": "key"},
		"a ZeroBounce key": {"MAILKNOCK_ZEROBOUNCE_KEY": "key"},
		"a prober's token": {"MAILKNOCK_REMOTE_TOKEN": "token"},
	} {
		t.Run(name, func(t *testing.T) {
			owner := signIn(t, settings)
			owner.stranger().askConsent("An app").want(200, "mailknock signin").lacks(">Approve<")
			owner.connectApp("An app").get("/v1/verify?address=anna@harbor.com").want(200)
		})
	}
}

func TestRemovingAMemberStopsTheirLists(t *testing.T) {
	owner := signIn(t, nil)
	anna := owner.invite("Anna")
	_, uploaded, _ := strings.Cut(anna.upload("hers.csv", "slow@harbor.com").want(200).url, "/lists/")
	hers, owners := []string{uploaded, anna.connectApp("Agent").startList("her app’s", "slow@harbor.com")}, owner.connectApp("Agent").startList("spared", "slow@harbor.com")

	owner.post("members/remove", "target", owner.get("connect").target("Anna")).want(200)
	for _, id := range hers {
		owner.await("lists/"+id, "no longer has access")
		owner.post("lists/delete", "target", id).want(200)
	}
	owner.release()
	owner.await("lists/"+owners, "Your list is ready")
}
