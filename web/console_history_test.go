package web_test

import (
	"regexp"
	"testing"
)

func TestHistoryIsImportedLookedUpUndoneAndForgotten(t *testing.T) {
	owner := signIn(t, nil)
	owner.get("history").want(200, "None yet.")
	owner.uploadTo("history", "empty.csv", "").want(422, "Nothing was imported. The file is empty.")

	const file = "email,when\nann@harbor.com,03/04/2021\nnobody,03/04/2021\n"
	owner.uploadTo("history", markup, file).want(422, "What became of your mail", escaped)
	owner.uploadTo("history", markup, file, "as=unsubscribed").want(422, "Which comes first in <bdi>03/04/2021</bdi>", `name="as" value="unsubscribed"`)
	imported := owner.uploadTo("history", markup, file, "as=unsubscribed", "dates=day-first").
		want(200, "Read 2 rows, and took 1 unsubscribed.", "Skipped 1 row (first at row 3)", "already approved", escaped)
	owner.post("", "address", "ann@harbor.com").want(200, "unsubscribed from your mail on 2021-04-03")
	owner.post("history/address", "address", "ANN@harbor.com").want(200, "2021-04-03", "Checked by live")
	owner.post("history/address", "address", markup).want(422, escaped)

	id := regexp.MustCompile(`name="target" value="([0-9a-f]{16})"`).FindStringSubmatch(imported.body)[1]
	owner.post("history/undo", "target", id).want(200, "None yet.")
	owner.post("history/undo", "target", id).want(200, "None yet.")
	owner.post("history/address", "address", "ann@harbor.com").want(200, "Checked by live").lacks("2021-04-03")
	owner.post("history/forget", "target", "ann@harbor.com").want(200, "are erased")
	owner.post("history/address", "address", "ann@harbor.com").want(200, "Nothing is known")
}

func TestAStrangerCannotWriteHistory(t *testing.T) {
	owner := signIn(t, nil)
	owner.stranger().uploadTo("history", "list.csv", "ann@harbor.com\n", "as=bounced").lacks("Read 1 row")
	owner.get("history").want(200, "None yet.")
}
