package history

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mailknock/mailknock/internal/memory"
	"github.com/mailknock/mailknock/internal/sheet"
)

func fileOf(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// eventsIn gives a file's events as "gone bounced 12-03", and its skips as "away (soft_bounce)".
func eventsIn(text string, options Options) (string, error) {
	export, err := openExport(fileOf(text), options)
	if err != nil {
		return "", err
	}
	var told []string
	for row, err := range export.table.Rows() {
		var events []event
		if err == nil {
			events, err = export.appendEvents(nil, row)
		}
		if err != nil {
			return "", err
		}
		name, _, _ := strings.Cut(row.Address, "@")
		for _, e := range events {
			switch {
			case e.skip != "":
				told = append(told, fmt.Sprintf("%s (%s)", name, e.skip))
			case e.date.IsZero():
				told = append(told, fmt.Sprint(name, " ", e.kind))
			default:
				told = append(told, fmt.Sprint(name, " ", e.kind, " ", strings.TrimPrefix(e.date.Format(time.DateOnly), "2026-")))
			}
		}
	}
	return strings.Join(told, ", "), nil
}

func fixture(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".csv")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var exports = map[string]string{
	"mailchimp-cleaned":      "gone bounced 12-03",
	"mailchimp-unsubscribed": "left unsubscribed 12-04",
	"mailchimp-bounces":      "gone bounced, away (soft_bounce)",
	"sendgrid-bounces":       "gone bounced 12-03, blocked (blocked), full (mailbox_full), away (soft_bounce)",
	"sendgrid-activity": "read (no_event), read delivered 12-03, read delivered 12-05, gone bounced 12-03, blocked (blocked), " +
		"away (soft_bounce), earlier (blocked), left unsubscribed 12-04, angry complained 12-06",
	"mailgun-bounces":       "gone bounced 12-03, blocked (blocked), away (soft_bounce)",
	"mailgun-unsubscribes":  "left unsubscribed 12-04",
	"mailgun-events":        "read (no_event), read delivered 12-03, gone bounced 12-03, away (soft_bounce), earlier (blocked), angry complained 12-06",
	"postmark-suppressions": "gone bounced 12-03, left unsubscribed 12-04, angry complained 12-06",
	"postmark-bounces":      "gone bounced 12-03, blocked (blocked), away (soft_bounce), angry complained 12-06",
	"brevo-campaign": "read delivered 12-03, read delivered 12-05, gone bounced 12-03, blocked (blocked), away (soft_bounce), " +
		"left delivered 12-03, left unsubscribed 12-04, waiting (no_event)",
	"brevo-log":            "read (no_event), read delivered 12-05, gone bounced 12-03, away (soft_bounce), blocked (blocked)",
	"listmonk-subscribers": "read (no_event), left unsubscribed 12-04",
	"listmonk-bounces":     "gone bounced 12-03, blocked (blocked), away (soft_bounce), angry complained 12-06",
}

func TestSendersExportsAreTakenAsTheyAre(t *testing.T) {
	for name, want := range exports {
		if got, err := eventsIn(fixture(t, name), Options{}); got != want || err != nil {
			t.Errorf("%s:\n got %s (%v)\nwant %s", name, got, err, want)
		}
	}
}

func TestAsBouncedKillsNoMailboxThatTheFileShowsAlive(t *testing.T) {
	for name := range exports {
		if strings.Contains(name, "subscribe") { // these say nothing of delivery
			continue
		}
		got, err := eventsIn(fixture(t, name), Options{As: memory.Bounced})
		bounced := slices.DeleteFunc(strings.Split(got, ", "), func(e string) bool { return !strings.Contains(e, " bounced") })
		if err != nil || len(bounced) != 1 || !strings.HasPrefix(bounced[0], "gone ") {
			t.Errorf("%s: %s (%v)", name, got, err)
		}
	}
}

func TestColumnsAndOptions(t *testing.T) {
	bounces, deliveries := Options{As: memory.Bounced}, Options{As: memory.Delivered}
	for _, tc := range []struct {
		file    string
		options Options
		want    string
	}{
		{"a@harbor.com\n", bounces, "a bounced"},
		{"Email,HasOptedOutOfEmail\na@harbor.com,1\nb@harbor.com,0\n", Options{}, "a unsubscribed, b (no_event)"},
		{"Email,Unsubscribed from all email\na@harbor.com,true\nb@harbor.com,\n", Options{}, "a unsubscribed, b (no_event)"},
		{"Recipient,Sent At,Opened\na@harbor.com,46356.375,TRUE\n", Options{}, "a delivered 11-30"},
		{"Email,Email Opt Out\na@harbor.com,0\n", bounces, "a bounced"},
		{"Recipient,Sent At,Opened,Bounced\na@harbor.com,11/30/2026 09:00,TRUE,FALSE\nb@harbor.com,12/03/2026 09:00,FALSE,TRUE\n", Options{}, "a delivered 11-30, b bounced 12-03"},
		{"a@harbor.com,bounce,2026-12-03\nb@harbor.com,open,2026-12-04\n", Options{}, "a bounced 12-03, b delivered 12-04"},
		{"Adresse;Was;Wann\na@harbor.com;Hard Bounce;3. Dez. 2026\n", Options{}, "a bounced 12-03"},
		{"email,Antwort\na@harbor.com,550 5.1.1 No such user\nb@harbor.com,550 5.7.1 Spam\n", Options{}, "a bounced, b (blocked)"},
		{"email,street\na@harbor.com,550 Unknown User Road\n", Options{}, "a (unknown_event)"},
		{"email,unsubscribed\na@harbor.com,yes\nb@harbor.com,no\n", Options{}, "a unsubscribed, b (no_event)"},
		{"email,status,unsubscribed_at\na@harbor.com,unsubscribed,2026-12-04\nb@harbor.com,active,0000-00-00\n", Options{}, "a unsubscribed 12-04, b (no_event)"},
		{"From email,Recipient,Event\nus@shop.example,a@harbor.com,bounced\n", Options{}, "a bounced"},
		{"email,birthday,signed up\na@harbor.com,1999-02-01,2024-05-05\n", bounces, "a bounced"},
		{"email,verdict,code,reason,checked_at\na@harbor.com,valid,delivered,it exists,2026-01-01\n", bounces, "a bounced"},
		{"email,event\na@harbor.com,open\nb@harbor.com,hard\nc@harbor.com,sent\n", deliveries, "a delivered, b (other_kind), c (no_event)"},
		{"email,event\na@harbor.com,open\nb@harbor.com,soft\n", Options{As: memory.Complained}, "a complained, b complained"},
		{"email,event\na@harbor.com,failed\n", Options{}, "a (unclear)"},
		{"email,status\na@harbor.com,blocklisted\n", bounces, "a bounced"},

		{"email,date\na@harbor.com,03/12/2026\nb@harbor.com,13/12/2026\n", bounces, "a bounced 12-03, b bounced 12-13"},
		{"email,date\na@harbor.com,03/12/2026\nb@harbor.com,12/13/2026\n", bounces, "a bounced 03-12, b bounced 12-13"},
		{"email,date\na@harbor.com,03/12/2026\n", Options{As: memory.Bounced, Order: MonthFirst}, "a bounced 03-12"},
		{"email,date\na@harbor.com,03/12/2026\n", Options{As: memory.Bounced, Date: time.Date(2026, 5, 6, 0, 0, 0, 0, time.UTC)}, "a bounced 05-06"},
		{"email,date\na@harbor.com,soon\nb@harbor.com,2099-01-01\nc@harbor.com,\n", bounces, "a (bad_date), b (bad_date), c bounced"},
		{"email,date\na@harbor.com,soon\n", Options{As: memory.Unsubscribed}, "a unsubscribed"},
	} {
		if got, err := eventsIn(tc.file, tc.options); got != tc.want || err != nil {
			t.Errorf("%q:\n got %s (%v)\nwant %s", tc.file, got, err, tc.want)
		}
	}
}

func TestDoubtIsAQuestion(t *testing.T) {
	bounces := Options{As: memory.Bounced}
	for _, file := range []string{
		"email,date\na@harbor.com,05/05/2026\nb@harbor.com,03/04/2026\n",
		"email,date\na@harbor.com,13/04/2026\nb@harbor.com,03/04/2026\nc@harbor.com,04/13/2026\n",
	} {
		_, err := eventsIn(file, bounces)
		if question, _ := errors.AsType[*WhichOrderError](err); question == nil || question.Line != 3 {
			t.Errorf("%q: %v", file, err)
		}
	}
	if _, err := eventsIn("email,first,second\na@harbor.com,2026-01-01,2026-02-02\n", bounces); err == nil {
		t.Error("one of two date columns was picked")
	}
	_, err := eventsIn("work,home\na@harbor.com,b@harbor.com\n", bounces)
	if _, asked := errors.AsType[*sheet.AmbiguousError](err); !asked {
		t.Errorf("two address columns: %v", err)
	}
}

func TestOnlyABounceAboutTheRecipientCounts(t *testing.T) {
	for _, tc := range []struct {
		label      outcome
		code, text string
		want       Cause
	}{
		{bounced, "", "", ""},
		{bounced, "550", "", ""},
		{bounced, "5.0.0", "", ""},
		{bounced, "5.1.1", "", ""},
		{bounced, "", "User unknown", ""},
		{bounced, "", "550-5.2.1 This mailbox is disabled", ""},
		{bounced, "", "host mx.harbor.com[192.0.2.1] said: 550 5.1.1 <a@harbor.com>: User unknown (in reply to RCPT TO command)", ""},
		{hardBounce, "", "550 5.1.1 User unknown, says the walrus", ""},
		{bounced, "", "550 5.1.1 User unknown, says the walrus", Unclear},
		{hardBounce, "", "550 5.1.1 User unknown (in reply to MAIL FROM command)", Blocked},
		{hardBounce, "", "550 5.1.0 Sender address rejected: user unknown", Blocked},
		{hardBounce, "5.7.1", "", Blocked},
		{hardBounce, "5.2.2", "", MailboxFull},
		{hardBounce, "", "Mailbox over quota", MailboxFull},
		{hardBounce, "450", "", SoftBounce},
		{hardBounce, "", "4.1.1 User unknown", SoftBounce},
		{hardBounce, "", "550 Recipient rejected", Unclear},
		{hardBounce, "", "552 5.3.4 Message too big", Blocked},
	} {
		if got := judgeBounce(tc.label, serverWords{tc.code, tc.text}, "a@harbor.com"); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func FuzzExport(f *testing.F) {
	for name := range exports {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, file string) {
		got, _ := eventsIn(file, Options{As: memory.Unsubscribed})
		if again, _ := eventsIn(file, Options{As: memory.Unsubscribed}); again != got {
			t.Errorf("%q, and then %q", got, again)
		}
		_, _ = eventsIn(file, Options{})
	})
}

func TestNoBreakSpacesHideNoBlock(t *testing.T) {
	const file = "email,type,reason\nann@harbor.com,hard,554 5.7.1 rejected as spam\n"
	want, _ := eventsIn(file, Options{})
	got, err := eventsIn(strings.ReplaceAll(file, " ", "\u00a0"), Options{})
	if err != nil || got != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}
