package main

import (
	"bufio"
	"fmt"
	"path/filepath"
	"time"
)

const (
	callRounds = 5
	callRound  = time.Second
	callers    = 16
	valid      = `"verdict":"valid"`
	cached     = `"cached":true`
)

func measureCalls() []row {
	world := openHarbor()
	defer world.Close()
	ours, piped := serveCached(built("mailknock"), world.Env()), startStdio(built("mailknock"), world.Env())
	bare := listening(command(nil, built("bare")))
	defer ours.stop()
	defer bare.stop()
	defer piped.stop()

	got := race(callRounds,
		load{endpoint: rest, callers: callers, want: []string{valid}}.on(bare, callRound),
		cachedCalls(modernMCP).on(ours, callRound),
		piped.round,
		cachedCalls(rest).on(ours, callRound))
	const yardstick = "A bare net/http JSON handler"
	theirs := span(got[0].cpu)
	return []row{
		{what: "`verify_email` over HTTP in protocol 2026-07-28, JWT, cached: CPU per call", ours: span(got[1].cpu), yardstick: yardstick, theirs: theirs},
		{what: "`verify_email` over stdio, cached: CPU per call", ours: span(got[2].cpu), yardstick: yardstick, theirs: theirs},
		{what: "`POST /v1/verify`, JWT, cached: CPU per call", ours: span(got[3].cpu), yardstick: yardstick, theirs: theirs},
	}
}

// measureEarlier holds the CPU per call to an earlier release's. It must run beside
// that release, as machines differ by far more than the tenth that is allowed.
func measureEarlier() (rows []row) {
	if *earlier == "" {
		return nil
	}
	release, err := filepath.Abs(*earlier)
	must(err)
	world := openHarbor()
	defer world.Close()
	ours, theirs := serveCached(built("mailknock"), world.Env()), serveCached(release, world.Env())
	defer ours.stop()
	defer theirs.stop()
	oursPiped, theirsPiped := startStdio(built("mailknock"), world.Env()), startStdio(release, world.Env())
	defer oursPiped.stop()
	defer theirsPiped.stop()

	compare := func(what string, now, before contestant) {
		got := race(2*callRounds+1, now, before)
		rows = append(rows, row{what + ", cached: CPU per call", span(got[0].cpu), "The earlier release", span(got[1].cpu), ratioAtMost(1.1)})
	}
	overHTTP := func(what string, through endpoint) {
		compare(what, cachedCalls(through).on(ours, callRound), cachedCalls(through).on(theirs, callRound))
	}
	overHTTP("`verify_email` over HTTP", legacyMCP)
	overHTTP("`verify_email` over HTTP in protocol 2026-07-28", modernMCP)
	overHTTP("`POST /v1/verify`", rest)
	compare("`verify_email` over stdio", oursPiped.round, theirsPiped.round)
	return rows
}

func cachedCalls(through endpoint) load {
	return load{endpoint: through, callers: callers, want: []string{valid, cached}}
}

// serveCached starts a mailknock that has checked every [mailbox].
func serveCached(program string, settings []string) *server {
	s := serveBuild(program, settings)
	post[struct{}](s, "/v1/verify/batch", addressesJSON(allMailboxes()))
	return s
}

// stdio is `mailknock stdio`, once it has checked every [mailbox].
type stdio struct {
	*process
	requests *bufio.Writer
	replies  *bufio.Scanner
}

func startStdio(program string, settings []string) stdio {
	cmd := command(settings, program, "stdio")
	in, err := cmd.StdinPipe()
	must(err)
	out, err := cmd.StdoutPipe()
	must(err)
	s := stdio{launch(cmd), bufio.NewWriter(in), bufio.NewScanner(out)}
	s.exchange(initialize)
	s.exchange(batchCall(allMailboxes()))
	return s
}

func (s stdio) exchange(request string) []byte {
	fmt.Fprintln(s.requests, request)
	must(s.requests.Flush())
	if !s.replies.Scan() {
		failf("stdio gave no reply: %v\n%s", s.replies.Err(), s.printed())
	}
	return s.replies.Bytes()
}

// round makes one call at a time, as an agent does.
func (s stdio) round() sample {
	before, calls := s.cpu(), int64(0)
	for start := time.Now(); time.Since(start) < sized(callRound); calls++ {
		checkHas(s.exchange(fmt.Sprintf(legacyMCP.body, calls, mailbox(calls))), mailbox(calls), valid, cached)
	}
	return sample{cpu: (s.cpu() - before) / time.Duration(calls)}
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":` +
	`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
