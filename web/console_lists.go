package web

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/mailknock/mailknock/internal/service"
	"github.com/mailknock/mailknock/verify/live"
)

const listsPerPage = 20

type listsView struct {
	frame
	Upload       uploadForm
	Lists        []shownList
	Page, Pages  int
	Newer, Older int // the numbers of the pages beside this one, or 0
}

var listsPage = newConsolePage[listsView]("lists.html", "upload.html")

// Lists shows the lists that the viewer sees, newest first, under the form for a new one.
func (c *Console) Lists(w http.ResponseWriter, r *http.Request) {
	c.showLists(w, r, http.StatusOK, uploadForm{})
}

func (c *Console) showLists(w http.ResponseWriter, r *http.Request, status int, form uploadForm) {
	lists, err := c.config.Service.Lists(r.Context())
	if err != nil {
		c.fail(w, err)
		return
	}
	view := listsView{frame: c.frame(r, "Lists"), Upload: form}
	if pages := slices.Collect(slices.Chunk(lists, listsPerPage)); len(pages) > 0 {
		number, _ := strconv.Atoi(r.URL.Query().Get("page"))
		number = min(max(number, 1), len(pages))
		for _, list := range pages[number-1] {
			view.Lists = append(view.Lists, shownList{list})
		}
		view.Page, view.Pages, view.Newer = number, len(pages), number-1
		if number < len(pages) {
			view.Older = number + 1
		}
	}
	listsPage.render(w, status, view)
}

type listView struct {
	frame
	List     shownList
	Table    rowTable
	Question *question // what a choice of sheet left open
	Wait     int       // the seconds before a greylisted address is asked again
	Recheck  bool      // whether to offer it
	Blocking []live.Provider
}

var listPage = newConsolePage[listView]("list.html", "list_file.html", "list_ready.html", "list_chart.html", "list_rows.html")

// List shows one list: its progress or its downloads, its chart, and a page of its rows.
func (c *Console) List(w http.ResponseWriter, r *http.Request) { c.showList(w, r, nil) }

func (c *Console) showList(w http.ResponseWriter, r *http.Request, asked *question) {
	list, err := c.config.Service.List(r.Context(), r.PathValue("id"))
	if err != nil {
		c.fail(w, err)
		return
	}
	view := listView{frame: c.frame(r, "Lists"), List: shownList{list}, Table: tableAskedBy(r.URL.Query()), Question: asked, Wait: int(c.config.GreylistWait.Seconds())}
	view.Recheck = view.List.worthRechecking(view.Notice == "")
	view.Notice = list.Notice // of these answers, whatever the server runs with now
	if view.Table.Page, err = c.config.Service.ListRows(r.Context(), list.ID, view.Table.filter(), rowsPerPage); err != nil {
		c.fail(w, err)
		return
	}
	if view.Blocking, err = c.blocking(r.Context(), view.List); err != nil {
		c.pages.fail(w, r, err)
		return
	}
	if asked != nil {
		listPage.keptForBack().render(w, http.StatusOK, view)
		return
	}
	listPage.render(w, http.StatusOK, view)
}

// DeleteList stops a list and erases it. One that is gone already is no failure.
func (c *Console) DeleteList(w http.ResponseWriter, r *http.Request) {
	err := c.config.Service.DeleteList(r.Context(), r.PostFormValue("target"))
	if err != nil && !errors.Is(err, service.ErrNoList) {
		c.fail(w, err)
		return
	}
	c.goTo(w, r, "lists", nil)
}
