package html

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/rummage-test/rummage/internal/jsbundle"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/textfile"
)

var (
	//go:embed page/*.js
	modules embed.FS
	//go:embed page/base.css
	baseStyle string
	//go:embed page/report.css
	reportStyle string
)

// order has each module after those that it uses while it loads.
var order = strings.Fields("page/dom page/data page/evidence page/findings page/thumbs page/paint page/viewport page/state page/map page/progress page/gaps page/walk page/main")

// inPage writes JSON with no "<", which could end the element that holds it.
var inPage = json.JoinOptions(jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true), jsonv1.FormatDurationAsNano(true))

// Write saves the report in the run's folder. A reader never sees half of it.
func Write(ctx context.Context, src Source) error {
	page, _, err := build(ctx, src, false)
	if err == nil {
		err = textfile.Write(filepath.Join(src.Dir, report.PageFile), page)
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// build returns the page and the list of its pictures. The app's text is in it only
// as JSON, and the script makes text nodes of that.
func build(ctx context.Context, src Source, live bool) ([]byte, album, error) {
	c, err := gather(ctx, src, live)
	if err != nil {
		return nil, album{}, err
	}
	data, err := json.Marshal(c, inPage)
	script := jsbundle.Join(modules, order)
	parts := [][]byte{[]byte(head("Rummage report", baseStyle+reportStyle, script) +
		"<noscript>This report needs JavaScript. summary.json and the findings folder beside it hold the same results as text.</noscript>\n" +
		`<script type="module">` + script + "</script>\n")}
	// None of these texts has a "<" in it.
	add := func(id string, text []byte) {
		parts = append(parts, []byte(`<script type="text/plain" id="`+id+`">`), text, []byte("</script>\n"))
	}
	add("content", data)
	add("details", c.details)
	for i, picture := range c.album.embedded {
		add("picture-"+c.album.names[i], base64.StdEncoding.AppendEncode(nil, picture))
	}
	return slices.Concat(parts...), c.album, err
}

// head returns a page up to its body. Its policy lets only the given style and
// script work, and lets nothing be asked of another host.
func head(title, style, script string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; img-src 'self' data: file:; connect-src 'self'; style-src ` +
		hash(style) + "; script-src " + hash(script) + `">
<title>` + title + `</title><link rel="icon" href="data:,"><style>` + style + "</style>\n<body>\n"
}
