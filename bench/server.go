package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

const jsonType = "application/json"

// server is a process that listens.
type server struct {
	*process
	host   string
	header http.Header // sent with every request
}

// passphrase lets the bench approve its client on a server that has an SMTP identity.
const passphrase = "for the bench alone"

var ownURL = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)[/,]`)

func listening(cmd *exec.Cmd) *server {
	p := launch(cmd)
	return &server{p, p.await(ownURL), http.Header{"Accept": {jsonType + ", text/event-stream"}}}
}

// serve starts mailknock, and logs in to it as an MCP client does.
func serve(settings []string, more ...string) *server {
	return serveBuild(built("mailknock"), slices.Concat(settings, more))
}

func serveBuild(program string, settings []string) *server {
	s := listening(command(slices.Concat(settings, []string{"MAILKNOCK_PASSPHRASE=" + passphrase}), program, "serve"))
	s.header.Set("Authorization", "Bearer "+s.login())
	return s
}

func (s *server) url() string { return "http://" + s.host }

func (s *server) token() string { return strings.TrimPrefix(s.header.Get("Authorization"), "Bearer ") }

// send makes a request that must succeed. The caller closes the response's body.
func (s *server) send(method, path, contentType string, body io.Reader) *http.Response {
	request, err := http.NewRequest(method, s.url()+path, body)
	must(err)
	request.Header = s.header.Clone()
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	must(err)
	if response.StatusCode/100 != 2 {
		reply, _ := io.ReadAll(response.Body)
		failf("%s %s: %s %s", method, path, response.Status, reply)
	}
	return response
}

// ask sends a request and decodes the reply.
func ask[Reply any](s *server, method, path, contentType string, body io.Reader) (reply Reply) {
	response := s.send(method, path, contentType, body)
	defer response.Body.Close()
	must(json.NewDecoder(response.Body).Decode(&reply))
	return reply
}

func post[Reply any](s *server, path, jsonBody string) Reply {
	return ask[Reply](s, http.MethodPost, path, jsonType, strings.NewReader(jsonBody))
}
