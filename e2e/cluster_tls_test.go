//go:build cluster && trial && linux

package e2e

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// saveCertificate writes a test server's certificate and key where nginx's user can read them.
func saveCertificate(t *testing.T, site *httptest.Server) (certificate, key string) {
	folder := newDaemon(t, "", 0).dir
	certificate, key = filepath.Join(folder, "certificate.pem"), filepath.Join(folder, "key.pem")
	private, err := x509.MarshalPKCS8PrivateKey(site.TLS.Certificates[0].PrivateKey)
	must(t, err)
	must(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}), 0o644))
	must(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o644))
	return certificate, key
}

func TestClusterAClientWithADocumentLogsInThroughTLS(t *testing.T) {
	const host = "verify.example.com" // which httptest's certificate covers; nothing looks it up
	callback := startCallback(t)
	publisher := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"client_id": "https://%s/client.json", "client_name": "A published app", "redirect_uris": [%q]}`, r.Host, callback)
	}))
	defer publisher.Close()
	certificate, key := saveCertificate(t, publisher)
	address, port := reservedAddress()
	publicURL := "https://" + host + ":" + port
	c := startCluster(t, "MAILKNOCK_DEPTH=syntax", "MAILKNOCK_PUBLIC_URL="+publicURL, "MAILKNOCK_PASSPHRASE="+trialPassphrase,
		"MAILKNOCK_SMTP_ALLOW_NETS=127.0.0.1/32", "SSL_CERT_FILE="+certificate)
	startNginx(t, strings.NewReplacer("443", address, "127.0.0.1:8001", c.nodes[0].address()+"; server "+c.nodes[1].address(),
		"/etc/ssl/verify.yourdomain.com.pem", certificate, "/etc/ssl/private/verify.yourdomain.com.key", key,
	).Replace(blocks(readText(t, repository("docs", "deploying.md")), "nginx")[0]))

	toNginx := &http.Client{Transport: &http.Transport{
		TLSClientConfig: publisher.Client().Transport.(*http.Transport).TLSClientConfig,
		DialContext:     func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", address) },
	}}
	agent, err := client.NewOAuthStreamableHttpClient(publicURL+"/mcp", client.OAuthConfig{
		ClientID: publisher.URL + "/client.json", RedirectURI: callback, PKCEEnabled: true, TokenStore: client.NewMemoryTokenStore(), HTTPClient: toNginx,
	}, transport.WithHTTPBasicClient(toNginx))
	must(t, err)
	defer agent.Close()
	must(t, agent.Start(t.Context()))
	_, err = agent.Initialize(t.Context(), mcp.InitializeRequest{})
	oauth, verifier := client.GetOAuthHandler(err), rand.Text()+rand.Text()
	consentURL, err := oauth.GetAuthorizationURL(t.Context(), "state", client.GenerateCodeChallenge(verifier))
	must(t, err)

	b := openBrowser(t, chromedp.IgnoreCertErrors, chromedp.Flag("host-resolver-rules", "MAP "+host+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	b.open(consentURL)
	contains(t, b.text(), "A published app", "published by "+publisher.Listener.Addr().String())
	b.screenshot("published")
	b.open(strings.TrimSpace(c.with("MAILKNOCK_PUBLIC_URL=", "MAILKNOCK_PASSPHRASE=").run("invite", "Anna").exits(0).stdout.String()))
	b.press("Join")
	b.press("Approve")
	must(t, oauth.ProcessAuthorizationCallback(t.Context(), decision(b), verifier))

	_, err = agent.Initialize(t.Context(), mcp.InitializeRequest{})
	must(t, err)
	tools, err := agent.ListTools(t.Context(), mcp.ListToolsRequest{})
	must(t, err)
	contains(t, encode(t, tools), "verify_email")
}
