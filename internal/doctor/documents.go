package doctor

import (
	"context"

	"github.com/mailknock/mailknock/auth"
)

// ClientDocuments warns if an app could not connect, as the server could not fetch its metadata document.
func ClientDocuments(lastFailure func(context.Context) (*auth.DocumentFailure, error)) Check {
	const check = subject("Connecting apps")
	return func(ctx context.Context) []Finding {
		failure, err := lastFailure(ctx)
		if err != nil || failure == nil { // the database has a check of its own
			return nil
		}
		return []Finding{check.is(Warning, "at %s, the server could not read an app's metadata document from %s: %.300s",
			failure.At.Local().Format(timeLayout), failure.Host, failure.Cause).so(auth.DocumentAdvice + ".")}
	}
}
