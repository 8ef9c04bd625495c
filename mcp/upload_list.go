package mcp

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mailknock/mailknock/auth"
)

type uploadListInput struct {
	Name string `json:"name,omitempty" maxLength:"200" doc:"A label to know the list by later; by default, the file's name"`
}

type uploadListOutput struct {
	URL     string    `json:"url" doc:"A secret: give it only to the user"`
	Expires time.Time `json:"expires_at"`
}

const uploadListDescription = `Get a link that takes one file of email addresses (Excel, CSV or plain text, up to 100 MB) and checks it in the background. Use it for any file, in place of reading the file yourself. No mail is sent.

If you can run commands and reach the file, send it: curl -F file=@PATH URL. That answers with the id for get_list, or with what to fix. Otherwise ask the user to open the link and drop the file on the page; the list is then the newest that get_list names. The link works once, for 15 minutes.`

func uploadList(config Config) server.ServerTool {
	return tool[uploadListInput, uploadListOutput]{
		name:        "upload_list",
		title:       "Get a link to upload a list",
		description: uploadListDescription,
		openWorld:   true,
		run: func(ctx context.Context, in uploadListInput, _ *progress) (uploadListOutput, error) {
			return uploadListOutput{config.Auth.UploadURL(auth.CallerFrom(ctx), in.Name), linkExpiry()}, nil
		},
	}.serve(config.Service)
}

func linkExpiry() time.Time { return time.Now().Add(auth.FileLinkLifetime).UTC().Truncate(time.Second) }
