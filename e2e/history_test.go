package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mailknock/mailknock/verify"
)

func TestHistoryOnTheCommandLine(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "MAILKNOCK_DEPTH=syntax")
	sh.run("history", "show", "ann@harbor.com").exits(0).says("Nothing is known")
	sh.run("history", "forget", "ann@harbor.com").exits(0).says("Nothing was known")
	sh.write("left.csv", "email,date\nANN@harbor.com,03/04/2021\n")
	sh.run("history", "add", "left.csv").exits(2).says("nothing was imported", "--as")
	sh.run("history", "add", "left.csv", "--as", "gone").exits(2).says("use bounced")
	sh.run("history", "add", "left.csv", "--as", "unsubscribed").exits(2).says("row 2", "--dates day-first")
	sh.run("history", "add", "left.csv", "--as", "unsubscribed", "--date", "03/04/2021").exits(2).says("2021-04-03 or 2021-03-04")

	add := []string{"history", "add", "left.csv", "--as", "unsubscribed", "--dates", "day-first"}
	printed := strings.Fields(sh.run(add...).exits(0).prints("took 1 unsubscribed").stdout.String())
	sh.run(add...).exits(0).prints("Nothing changed")
	sh.pipe("ann@harbor.com\n", "history", "add", "-", "--as", "bounced").exits(0)
	sh.run("history", "show", "ann@harbor.com").prints("bounced\n2021-04-03  unsubscribed")
	sh.run("check", "ann@harbor.com").exits(1).prints("invalid (bounced): your mail to it bounced on 2")

	sh.run("history", "undo", printed[len(printed)-1]).exits(0)
	lacks(t, sh.run("history", "list").exits(0).prints("standard input", "1 bounced").stdout.String(), "left.csv")
	sh.run("history", "forget", "ann@harbor.com").exits(0).says("Forgot", "lists may still hold it")
	sh.run("check", "ann@harbor.com").exits(0).prints("syntax_ok")
}

func TestOnlyAKeyMadeForItWritesHistory(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "MAILKNOCK_DEPTH=syntax")
	s := sh.serve()
	_, agent := s.login("")
	ordinary, writer := sh.newKey("form"), strings.TrimSpace(sh.run("token", "create", "mailer", "--history").exits(0).stdout.String())
	sh.run("token", "list").prints("writes history")

	const bounce = `{"as": "bounced", "addresses": ["ann@harbor.com", "ann"]}`
	equal(t, "an ordinary key", s.post(ordinary, "/v1/history", bounce).status, http.StatusForbidden)
	equal(t, "an agent", s.post(agent.Access, "/v1/history", bounce).status, http.StatusForbidden)
	equal(t, "before", s.verify(ordinary, "ann@harbor.com").Code, verify.SyntaxOK)

	for _, bad := range []string{`{"as": "soft", "addresses": ["a@harbor.com"]}`, `{"as": "bounced", "addresses": ["a@harbor.com"], "date": "1/2/2026"}`} {
		equal(t, bad, s.post(writer, "/v1/history", bad).status, http.StatusUnprocessableEntity)
	}
	contains(t, s.post(writer, "/v1/history", bounce).body, `"changed":true`, `"bounced":1`, `"cause":"no_address","rows":1,"first_row":2`)
	contains(t, s.post(writer, "/v1/history", bounce).body, `"changed":false`)
	equal(t, "after", s.verify(ordinary, "ann@harbor.com").Code, verify.Bounced)
	sh.run("history", "forget", "ann@harbor.com").exits(0)
	equal(t, "forgotten by another process", s.verify(ordinary, "ann@harbor.com").Code, verify.SyntaxOK)
}
