package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/lists"
	"github.com/mailknock/mailknock/internal/service"
	"github.com/mailknock/mailknock/internal/service/servicetest"
	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
)

// withLists returns a way to call the list tools, whose results are held to their schemas.
func withLists(t *testing.T, backend verify.Backend) func(name, arguments string) reply {
	db, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	config := Config{Service: servicetest.WithJobs(t, backend, service.Config{})}
	config.Auth, err = auth.New(t.Context(), auth.Config{Store: db, Listen: "127.0.0.1:8001"})
	if err != nil {
		t.Fatal(err)
	}
	tools := newServer(config, startList(config.Service), uploadList(config), getList(config))
	server.WithOutputSchemaValidation()(tools)
	return func(name, arguments string) reply {
		return ask(t, overHTTP(tools, config), modern, "tools/call", `"name":"`+name+`","arguments":{`+arguments+`}`)
	}
}

func TestAPathIsNotTakenForAListInSilence(t *testing.T) {
	t.Parallel()
	call := withLists(t, wordy)
	for addresses, told := range map[string]bool{`["/data/contacts.csv"]`: true, `"contacts.xlsx"`: true, `["nonsense","ann@harbor.com"]`: false} {
		list := fitting[service.List](t, call("start_list", `"addresses":`+addresses))
		if strings.Contains(list.Message, "upload_list") != told {
			t.Errorf("for %s the message is %q", addresses, list.Message)
		}
	}
}

func TestTheWorstListFitsPageByPage(t *testing.T) {
	t.Parallel()
	call := withLists(t, wordy)
	addresses, _ := json.Marshal(append(longAddresses(60), costly))
	id := `"id":"` + fitting[service.List](t, call("start_list", `"addresses":`+string(addresses))).ID + `"`
	servicetest.Eventually(t, "the list", func() bool { return fitting[getListOutput](t, call("get_list", id)).Download != nil })

	var rows []listRow
	for after := 0; after > 0 || rows == nil; {
		page := fitting[getListOutput](t, call("get_list", fmt.Sprint(id, `,"limit":1000,"after":`, after)))
		rows, after = append(rows, page.Rows...), page.NextAfter
	}
	if len(rows) != 61 || rows[60].Row != rows[0].Row+60 {
		t.Errorf("the pages hold %d rows", len(rows))
	}
	if blocked := rows[slices.Index(verify.Codes(), verify.ProbeBlocked)]; blocked.SMTPReply == "" {
		t.Errorf("an unknown row lacks the server's words: %+v", blocked)
	}
}

func TestTheNamesOfListsComeInPages(t *testing.T) {
	t.Parallel()
	call := withLists(t, byLocalPart)
	for range 20 {
		call("start_list", `"addresses":["nonsense"],"name":"`+strings.Repeat("<", 200)+`"`)
	}
	newest := fitting[getListOutput](t, call("get_list", ""))
	rest := fitting[getListOutput](t, call("get_list", fmt.Sprint(`"after":`, newest.NextAfter)))
	if len(newest.Lists)+len(rest.Lists) != 20 || rest.NextAfter != 0 {
		t.Errorf("the pages name %d and %d lists", len(newest.Lists), len(rest.Lists))
	}
}

func TestTheListToolsFitTheirSchemas(t *testing.T) {
	call := withLists(t, byLocalPart)
	fitting[uploadListOutput](t, call("upload_list", `"name":"`+strings.Repeat("😀", 200)+`"`))
	get := func(arguments string) (out getListOutput) {
		got := call("get_list", arguments).Result
		if err := json.Unmarshal(got.StructuredContent, &out); err != nil || got.IsError {
			t.Fatalf("got %+v", got)
		}
		return out
	}

	if got := call("start_list", `"addresses":["ann@harbor.com","no_mailbox@harbor.com","bob@gmial.com"],"name":"Guests"`).Result; got.IsError {
		t.Fatalf("got %+v", got)
	}
	named := get("").Lists
	if len(named) != 1 || named[0].Name != "Guests" {
		t.Fatalf("got %+v", named)
	}
	id := `"id":"` + named[0].ID + `"`
	servicetest.Eventually(t, "the list", func() bool { return get(id).List.State == lists.Done })
	if page := get(id + `,"after":1,"limit":1`); len(page.Rows) != 1 || !strings.HasPrefix(page.Rows[0].Address, "no_mailbox") || page.Rows[0].Reason == "" || page.NextAfter != 2 {
		t.Errorf("got %+v", page)
	}
	wantToolError(t, call("get_list", `"id":"nothing"`), "no such list")
	wantToolError(t, call("start_list", `"addresses":[]`), "addresses")
}

func TestWaitingForAList(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	call := withLists(t, servicetest.Backend(func(ctx context.Context, request verify.Request) (verify.Result, error) {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return servicetest.ByLocalPart(ctx, request)
	}))
	id := `"id":"` + fitting[service.List](t, call("start_list", `"addresses":["ann@harbor.com",""]`)).ID + `"`

	if out := fitting[getListOutput](t, call("get_list", id+`,"wait_s":1`)); out.List.Done != 1 || out.Rows != nil {
		t.Errorf("a wait that ran out gave %+v, with the rows %+v", out.List, out.Rows)
	}
	if out := fitting[getListOutput](t, call("get_list", id+`,"limit":5`)); len(out.Rows) != 1 {
		t.Errorf("a running list, asked for rows, gave %+v", out.Rows)
	}
	time.AfterFunc(100*time.Millisecond, func() { close(release) })
	if out := fitting[getListOutput](t, call("get_list", id+`,"wait_s":10000000000`)); out.List.State != lists.Done || len(out.Rows) != 2 {
		t.Errorf("a long wait gave %+v, with the rows %+v", out.List, out.Rows)
	}
	wantToolError(t, call("get_list", `"id":"nothing","wait_s":40`), "no such list")
}

func TestAFinishedListShowsWhatItCounts(t *testing.T) {
	t.Parallel()
	call := withLists(t, byLocalPart)
	finished := func(addresses string) string {
		id := `"id":"` + fitting[service.List](t, call("start_list", `"addresses":`+addresses)).ID + `"`
		call("get_list", id+`,"wait_s":40`)
		return id
	}
	messy, dead := finished(`["ann@harbor.com","no_domain@gmial.com","Ann@harbor.com",""]`), finished(`["no_mailbox@harbor.com"]`)

	for kind, row := range map[string]int{"suggestion": 2, "duplicate": 3, "blank": 4} {
		if rows := fitting[getListOutput](t, call("get_list", messy+`,"kind":"`+kind+`"`)).Rows; len(rows) != 1 || rows[0].Row != row {
			t.Errorf("the kind %s gave %+v", kind, rows)
		}
	}
	if text := call("get_list", messy).Result.Content[0].Text; !strings.Contains(text, lists.ConfirmedQuery) {
		t.Errorf("the link cannot be copied from the text: %s", text)
	}
	none := fitting[getListOutput](t, call("get_list", dead+`,"verdicts":["valid"]`))
	if none.Rows == nil {
		t.Error("a filter that picks nothing does not say so")
	}
	if none.Download.Confirmed != "" {
		t.Error("a list with no confirmed mailbox links to them")
	}
}
