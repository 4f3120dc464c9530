package html

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"html/template"

	"github.com/rummage-test/rummage/internal/diff"
	"github.com/rummage-test/rummage/internal/report"
)

var (
	//go:embed page/diff.css
	diffStyle string
	//go:embed page/diff.html
	diffMarkup string
)

// Diff returns a diff as a page with no script, with the old and the new screenshots side by side.
func Diff(ctx context.Context, d *diff.Diff) ([]byte, error) {
	room := maxEmbedded
	picture := func(run diff.Run, key string) (template.URL, error) {
		if key == "" || room < 0 {
			return "", nil
		}
		data, err := run.Store.Blob(ctx, key)
		room -= len(data)
		return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(data)), err
	}
	page, err := template.New("").Funcs(template.FuncMap{"picture": picture}).Parse(diffMarkup)
	if err != nil {
		return nil, err
	}
	verdict, evidence := report.DiffVerdict(d)
	out := bytes.NewBufferString(head("Rummage diff", baseStyle+diffStyle, ""))
	err = page.Execute(out, struct {
		*diff.Diff
		Verdict, Evidence string
	}{d, verdict, evidence})
	return out.Bytes(), err
}
