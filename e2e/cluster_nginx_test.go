//go:build cluster && trial && linux

package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/mailknock/mailknock/verify"
)

func TestClusterBehindTheManualsNginx(t *testing.T) {
	address, _ := reservedAddress()
	c := startCluster(t, append(startBackend(t).settings, "MAILKNOCK_PUBLIC_URL=http://"+address, "MAILKNOCK_PASSPHRASE="+trialPassphrase)...)
	site := blocks(readText(t, repository("docs", "deploying.md")), "nginx")[0]
	site = regexp.MustCompile(`ssl_certificate.*`).ReplaceAllString(site, "")
	startNginx(t, strings.NewReplacer("443 ssl", address, "127.0.0.1:8001", c.nodes[0].address()+"; server "+c.nodes[1].address()).Replace(site))
	front := server{c.nodes[0].process, "http://" + address}

	claudeLogin(t, front.url+"/mcp", trialPassphrase)

	app, tokens := front.login(trialPassphrase) // each step on the other node
	token := front.refresh(app, tokens).Access
	agent := front.connect(token)
	for range 4 {
		equal(t, "the verdict", agent.verify("alice@example.com").Verdict, verify.Valid)
	}
	for i, node := range c.nodes {
		equal(t, fmt.Sprint("node ", i, " answered"), node.counts("mailknock_checks_total"), true)
	}
	// Bigger than nginx takes by default.
	front.awaitRows(token, front.startList(token, "list.csv", strings.Repeat("alice@example.com\n", 100_000)), 100_000)

	c.nodes[1].kill()
	for range c.nodes {
		equal(t, "the verdict with a node gone", agent.verify("alice@example.com").Verdict, verify.Valid)
	}
}

// visit follows redirects, and posts the form if there is one.
func visit(t *testing.T, person *http.Client, address string, form url.Values) reply {
	t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	must(t, err)
	request.Header.Set("Content-Type", formType)
	page := fetch(t, person, request)
	if next := page.header.Get("Location"); strings.HasPrefix(next, "/") {
		return visit(t, person, "http://"+request.Host+next, nil)
	}
	return page
}

// getsACode presses Approve for a new client.
func (s server) getsACode(person *http.Client, under string) bool {
	s.t.Helper()
	page := visit(s.t, person, s.consentURL(s.register("e2e", "http://127.0.0.1/callback")), nil)
	ticket := regexp.MustCompile(`name="ticket" value="([^"]+)"`).FindStringSubmatch(page.body)
	if ticket == nil {
		contains(s.t, page.body, "owner")
		return false
	}
	decided := visit(s.t, person, under+"authorize", url.Values{"ticket": {html.UnescapeString(ticket[1])}, "decision": {"approve"}})
	return strings.Contains(decided.header.Get("Location"), "code=")
}

// admitsOnlyTheOwner tries a stranger, and then the owner with each node's link.
func (s server) admitsOnlyTheOwner(nodes [2]server) {
	t := s.t
	t.Helper()
	const inConsole = "Sign out"
	var console string
	for _, node := range nodes {
		link, err := url.Parse(node.signInLink())
		must(t, err)
		owner := newPerson(t)
		signIn, err := http.NewRequest(http.MethodGet, s.url+link.RequestURI(), nil)
		must(t, err)
		console = s.url + fetch(t, owner, signIn).header.Get("Location")
		contains(t, visit(t, owner, console, nil).body, inConsole)
		equal(t, "the owner got a code", s.getsACode(owner, console), true)
	}
	for range nodes {
		equal(t, "a stranger got a code", s.getsACode(newPerson(t), s.url+"/"), false)
		equal(t, "a stranger got a code at the console", s.getsACode(newPerson(t), console), false)
	}
	for range nodes {
		lacks(t, visit(t, newPerson(t), console, nil).body, inConsole)
	}
}

func TestClusterBehindAPlainProxyPassAdmitsOnlyTheOwner(t *testing.T) {
	// nginx sends the upstream's name as the Host, so that is one that a node answers to.
	const site = "upstream localhost { server %s; server %s; } server { listen %s; location / { proxy_pass http://localhost; %s } }"
	for name, test := range map[string]struct{ lines, token string }{
		"bare":                   {},
		"with the caller's Host": {lines: "proxy_set_header Host $http_host;"},
		"unseen, as from 1.29.7, with something to lose": {
			`proxy_http_version 1.1; proxy_set_header Connection ""; proxy_set_header Host $http_host;`, "a prober's token",
		},
	} {
		t.Run(name, func(t *testing.T) {
			address, _ := reservedAddress()
			c := startCluster(t, "MAILKNOCK_DEPTH=syntax", "MAILKNOCK_PUBLIC_URL=http://"+address, "MAILKNOCK_REMOTE_TOKEN="+test.token)
			startNginx(t, fmt.Sprintf(site, c.nodes[0].address(), c.nodes[1].address(), address, test.lines))
			server{c.nodes[0].process, "http://" + address}.admitsOnlyTheOwner(c.nodes)
		})
	}
}

func TestClusterComposeProfileStartsAWorkingService(t *testing.T) {
	services := composeServices(t)
	_, databaseURL := startPostgres(t)
	redis, _ := startRedis(t)
	_, mock := services["mockbackend"].up(t)
	address, _ := reservedAddress()
	equal(t, "the balancer's port", services["balancer"].Ports[0], "127.0.0.1:8002:8002")
	login := services["postgres"].Environment
	itsDatabase := fmt.Sprintf("postgres://%s:%s@postgres:5432/%[1]s", login["POSTGRES_USER"], login["POSTGRES_PASSWORD"])

	var nodes [2]server
	var container shell
	for i, name := range []string{"node1", "node2"} {
		own, _ := reservedAddress()
		container, nodes[i] = services[name].up(t, "0.0.0.0:8001", own, "127.0.0.1:8002", address,
			"mockbackend:8000", mock.address(), itsDatabase, databaseURL, "redis:6379", redis.address)
	}
	startNginx(t, strings.NewReplacer("$$", "$", "listen 8002", "listen "+address, "node1:8001", nodes[0].address(), "node2:8001", nodes[1].address()).
		Replace(services["balancer"].Environment["SITE"]))
	front := server{nodes[0].process, "http://" + address}

	front.admitsOnlyTheOwner(nodes)
	agent := front.connect(container.newKey("by-exec"))
	for range nodes {
		equal(t, "the source", agent.verify("alice@example.com").Source, verify.SourceMock)
	}
	for _, node := range nodes {
		lacks(t, node.stop(), "level=ERROR", "Redis is down")
	}
}
