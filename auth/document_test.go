package auth_test

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mailknock/mailknock/auth"
)

// publisher is a website with metadata documents, sound and faulty.
type publisher struct {
	url         string
	name        atomic.Value
	connections atomic.Int32
}

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

func startPublisher(t *testing.T, trustedBy ...*node) *publisher {
	p := new(publisher)
	p.name.Store("Published app")
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, redirect, padding := p.url+r.URL.Path, "http://localhost/callback", ""
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/client.json", http.StatusFound)
			return
		case "/slow":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
			panic(http.ErrAbortHandler) // returning would complete the answer, which the client might still read
		case "/page":
			padding = "<html>"
		case "/large":
			padding = strings.Repeat(" ", 16<<10)
		case "/impostor":
			id = p.url + "/client.json"
		case "/script":
			redirect = "javascript://a/b"
		}
		fmt.Fprintf(w, `%s{"client_id":%q,"client_name":%q,"redirect_uris":[%q],"token_endpoint_auth_method":"private_key_jwt"}`, padding, id, p.name.Load(), redirect)
	}))
	site.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			p.connections.Add(1)
		}
	}
	site.Config.ErrorLog = log.New(io.Discard, "", 0) // of refused certificates
	p.url = "https://" + site.Listener.Addr().String()
	site.StartTLS()
	t.Cleanup(site.Close)
	for _, n := range trustedBy {
		n.auth.DocumentClient().Transport.(*http.Transport).TLSClientConfig = site.Client().Transport.(*http.Transport).TLSClientConfig
	}
	return p
}

func startPublic(t *testing.T, allowed []netip.Prefix) *node {
	return start(t, auth.Config{PublicURL: "https://verify.example.com", Passphrase: passphrase, AllowNets: allowed})
}

func (n *node) ask(clientID string) answer { return n.browser().get(app{n, clientID}.authorizePath()) }

func TestAClientWithADocumentConnects(t *testing.T) {
	n := startPublic(t, loopback)
	n.browser().get("/.well-known/oauth-authorization-server").want(200, `"client_id_metadata_document_supported":true`)
	p := startPublisher(t, n)
	client := app{n, p.url + "/client.json"}
	n.ask(client.ID).want(200, "Published app", "published by <code>"+strings.TrimPrefix(p.url, "https://"), "borrow its name")
	n.browser().get(client.authorizePath(url.Values{"redirect_uri": {"https://stranger.example/cb"}})).want(400, "did not register")

	anna, _ := n.member("Anna")
	owners, annas := client.connect(), client.approvedBy(anna)
	if n.call(owners.Access).want(200).body == n.call(annas.Access).want(200).body {
		t.Error("two users of one app are one caller")
	}

	p.name.Store("Renamed app")
	n.pass(10 * time.Minute)
	n.call(client.refresh(owners.Refresh).tokens().Access).want(200)
	if got := p.connections.Load(); got != 1 {
		t.Errorf("the document was read %d times", got)
	}
	n.ask(client.ID).want(200, "Renamed app")
}

func TestFaultyDocumentsAreRefused(t *testing.T) {
	n := startPublic(t, loopback)
	p := startPublisher(t, n)
	for path, reason := range map[string]string{
		"/moved": "status 302", "/page": "not a JSON object", "/large": "larger than 16 KiB", "/impostor": "client_id there", "/script": "redirect_uris[0]",
		"": "with a path", "/a/../client.json": "dot segment", "/client.json#a": "fragment",
	} {
		n.ask(p.url+path).want(400, reason)
		app{n, p.url + path}.redeem("code").want(401, "invalid_client")
	}
	n.auth.DocumentClient().Timeout /= 50
	n.ask(p.url+"/slow").want(400, "cannot read")
}

func TestAnUntrustedDocumentIsAFailureUntilAFetchWorks(t *testing.T) {
	n := startPublic(t, loopback)
	untrusted := startPublisher(t).url
	n.ask(untrusted+"/client.json").want(400, "cannot read", "outbound HTTPS", "API key")
	failure := must(auth.LastDocumentFailure(t.Context(), n.db))
	if failure == nil || "https://"+failure.Host != untrusted || !strings.Contains(failure.Cause, "certificate") {
		t.Fatalf("the failure is %+v", failure)
	}
	n.ask(startPublisher(t, n).url + "/client.json").want(200)
	if failure := must(auth.LastDocumentFailure(t.Context(), n.db)); failure != nil {
		t.Errorf("%+v outlasts a fetch that worked", failure)
	}
}

func TestNoDocumentIsReadFromAPrivateAddress(t *testing.T) {
	n := startPublic(t, nil)
	p := startPublisher(t, n)
	for _, host := range []string{"127.0.0.1", "[::ffff:127.0.0.1]"} {
		n.ask(strings.Replace(p.url, "127.0.0.1", host, 1)+"/client.json").want(400, "public address")
	}
	if got := p.connections.Load(); got > 0 {
		t.Errorf("%d connections", got)
	}
}

func TestALoopbackServerReadsNoDocument(t *testing.T) {
	for _, publicURL := range []string{"", "https://localhost"} {
		n := start(t, auth.Config{PublicURL: publicURL, AllowNets: loopback})
		if metadata := n.browser().get("/.well-known/oauth-authorization-server"); strings.Contains(metadata.body, "metadata_document") {
			t.Errorf("%q offers documents", publicURL)
		}
		n.ask(startPublisher(t, n).url+"/client.json").want(400, "does not know the app")
	}
}

func TestFetchesAreThrottled(t *testing.T) {
	n := startPublic(t, nil)
	id := startPublisher(t, n).url + "/client.json"
	for range 60 {
		n.ask(id).want(400)
	}
	n.ask(id).want(429)
}
