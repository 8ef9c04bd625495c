package web_test

import (
	"strings"
	"testing"

	"github.com/mailknock/mailknock/internal/lists"
)

const untidy = "name,email\nAnna,anna@harbor.com\nAgain,ANNA@harbor.com\nBo,\nCy,\nDi,di@harbor.com;\nEd,probe_blocked@dock.com\n" +
	"Eddy,probe_blocked@dock.com\nFay,domain_accepts_mail@wharf.com\nGil,gil@mailinator.com\n"

func TestThePageCountsDuplicatesBlanksAndSuggestionsApart(t *testing.T) {
	owner := signIn(t, nil)
	list := owner.upload("a.csv", untidy).url
	done := owner.await(list, ready).want(200, "keeps 3 of 9 rows: 1 confirmed, and 2 not", "blank&nbsp;2, duplicates&nbsp;2", "1 row with a suggested spelling")
	done.want(200, "refused our probes").lacks("has blocked this server")
	done.charts("Confirmed 1, Domain takes mail 1, Risky 1, Unknown 1, Invalid 1, Duplicates 2, Blank 2")

	for query, want := range map[string]int{"verdict=unknown": 1, "verdict=valid": 1, "code=mailbox_not_checked": 1, "kind=duplicate": 2, "kind=blank": 2, "kind=x": 9} {
		if got := strings.Count(owner.get(list+"?"+query).body, "<td><bdi>"); got != want {
			t.Errorf("%s shows %d rows, want %d", query, got, want)
		}
	}
	done.want(200, "Bounces and opt-outs that you add to")
	owner.get(list+"?code=mailbox_not_checked").want(200, "</svg>Domain takes mail</span>").lacks("</svg>Unknown</span>")
	owner.get(list+"?kind=suggestion").want(200, "di@harbor.com;", "Did you mean <bdi>di@harbor.com<").lacks("anna@")
}

func TestEachDownloadHasItsOwnRowsAndName(t *testing.T) {
	owner := signIn(t, nil)
	list := owner.upload("a.csv", untidy).url
	owner.await(list, ready)
	for _, c := range []struct{ query, name, rows, note string }{
		{"", "a.checked.csv", "Anna Again Bo Cy Di Ed Eddy Fay Gil", ""},
		{lists.SendReadyQuery, "a.ready.csv", "Anna Ed Fay", "left out: blank 2, duplicate 2, bad_syntax 1, disposable 1"},
		{lists.ConfirmedQuery, "a.confirmed.csv", "Anna", "2 unknown, which may well work"},
		{lists.SuggestionsQuery, "a.suggestions.csv", "Di", "1 of the 9 rows"},
	} {
		file := owner.get(list + "/download" + c.query).want(200)
		var names []string
		for line := range strings.Lines(file.body) {
			name, _, _ := strings.Cut(line, ",")
			names = append(names, name)
		}
		if got := strings.Join(names[1:], " "); got != c.rows {
			t.Errorf("%s has %s, want %s", c.name, got, c.rows)
		}
		if got := file.Header.Get("Content-Disposition"); !strings.Contains(got, c.name) {
			t.Errorf("%s is sent as %s", c.name, got)
		}
		if got := strings.Join(file.Trailer.Values("Mailknock-Note"), " "); !strings.Contains(got, c.note) {
			t.Errorf("%s has the notes %q, want %q", c.name, got, c.note)
		}
	}
	owner.get(list+"/download?only=good").want(422, "not a verdict or a code")
	owner.get(list+"/download?send_ready=true%5Cu0026only=delivered").want(422, "true or false")

	owner.uploadTo("history", "left.csv", "anna@harbor.com\n", "as=unsubscribed").want(200)
	owner.get(list+"/download"+lists.SendReadyQuery).want(200, "Ed,").lacks("anna@")
	owner.get(list).want(200, "keeps 2 of 9 rows").lacks("1 confirmed,", "as of the check")
}

func TestCountsThatPredateAnImportSaySo(t *testing.T) {
	owner := signIn(t, nil)
	app := owner.connectApp("Agent")
	app.startList("early", "anna@harbor.com")
	app.await("/v1/lists", `"kept":1`).lacks("as of the check")
	owner.uploadTo("history", "left.csv", "anna@harbor.com\n", "as=unsubscribed").want(200)
	index := app.get("/v1/lists").want(200, "as of the check")
	app.get("/v1/lists/"+index.find(`"id":"(.+?)"`)).want(200, `"kept":0`, `"suppressed":1`).lacks("as of the check")
}

func TestARecheckCountsAnImportSinceTheFirstCheck(t *testing.T) {
	owner := signIn(t, nil)
	first := owner.upload("a.csv", "name,email\nAnna,anna@harbor.com\nBo,unreachable@dock.com\n").url
	owner.await(first, ready).want(200, "keeps 2 of 2 rows")
	owner.uploadTo("history", "left.csv", "anna@harbor.com\n", "as=unsubscribed").want(200)
	second := owner.post(first+"/recheck", "", "").url
	owner.await(second, ready).want(200, "keeps 1 of 2 rows")
}

func TestAnUndoneImportDecidesNoRow(t *testing.T) {
	owner := signIn(t, nil)
	owner.uploadTo("history", "sent.csv", "catch_all@dock.com\n", "as=delivered").want(200)
	owner.uploadTo("history", "lost.csv", "anna@harbor.com\n", "as=bounced").want(200)
	list := owner.upload("a.csv", "name,email\nAnna,anna@harbor.com\nCy,catch_all@dock.com\n").url
	owner.await(list, ready).want(200, "keeps 1 of 2 rows")
	owner.get(list+"/download"+lists.ConfirmedQuery).want(200, "Cy,")

	for range 2 {
		owner.post("history/undo", "target", owner.get("history").find(`name="target" value="(.+?)"`)).want(200)
	}
	owner.get(list + "/download" + lists.ConfirmedQuery).want(200).lacks("Cy,")
	owner.get(list+"/download"+lists.SendReadyQuery).want(200, "Anna,")
	owner.get(list).want(200, "keeps 2 of 2 rows", "Check the unknown rows again")
}

func TestUnknownRowsCanBeCheckedAgain(t *testing.T) {
	const offer = "Check the unknown rows again"
	owner := signIn(t, nil)
	owner.await(owner.upload("a.csv", "name,email\nAnna,anna@harbor.com\nBo,\n").url, ready).lacks(offer)
	list := owner.upload("a.csv", untidy).url
	owner.await(list, ready).want(200, offer)
	again := owner.post(list+"/recheck", "", "").url
	if again == list {
		t.Fatal("no new list was started")
	}
	owner.await(again, ready).want(200, "keeps 3 of 9 rows")
	owner.post("lists/nothing/recheck", "", "").want(404)
}

func TestReadyToSendHonoursTheFilesOwnOptOuts(t *testing.T) {
	owner := signIn(t, nil)
	list := owner.upload("crm.csv", "Name,Email,Email Opt Out\nAnna,anna@harbor.com,0\nAgain,ANNA@harbor.com,1\n"+
		"Bo,Bo <bo@harbor.com>,0\nEd,probe_blocked@dock.com,1\nGil,gil@mailinator.com,1\n").url
	counted := []string{"keeps 1 of 5 rows: 1 confirmed.", "marked in the file&nbsp;2", "<bdi>Email Opt Out</bdi>"}
	owner.await(list, ready).want(200, counted...)

	file := owner.get(list+"/download"+lists.SendReadyQuery).want(200, "\nBo,bo@harbor.com,0,").lacks("harbor.com,1", "anna@", "dock.com")
	if got, want := strings.Join(file.Trailer.Values("Mailknock-Note"), " "), "left out: marked_in_file 2, disposable 1, duplicate 1"; !strings.Contains(got, want) {
		t.Errorf("the notes are %q, want %q", got, want)
	}
	owner.get(list+"/download").want(200, "Again,ANNA@harbor.com,1,valid", "Bo <bo@harbor.com>")
	owner.await(owner.post(list+"/recheck", "", "").url, ready).want(200, counted...)
}

func TestNoColumnIsPickedForTheUser(t *testing.T) {
	signIn(t, nil).upload("a.csv", "Owner email,Email\nsam@firm.com,anna@harbor.com\n").want(422, `value="Email" required>`).lacks(" checked>")
}
