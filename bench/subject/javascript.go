package subject

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-sourcemap/sourcemap"

	"github.com/rummage-test/rummage/bench/sandbox"
	"github.com/rummage-test/rummage/bench/supply"
)

// Nothing here reaches for another host or runs a program.
const nodeREDSettings = `module.exports = {
  uiHost: "127.0.0.1",
  uiPort: ` + sandbox.Port + `,
  flowFile: "flows.json",
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { palette: { allowInstall: false, allowUpload: false }, modules: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] }, projects: { enabled: false } },
  nodesExcludes: ["90-exec.js", "10-file.js", "23-watch.js", "05-tls.js", "06-httpproxy.js", "10-mqtt.js",
    "21-httpin.js", "21-httprequest.js", "22-websocket.js", "31-tcpin.js", "32-udp.js"],
};`

func fetchNodeRED() (string, error) { return supply.Npm("node-red", "4.1.18") }

func editorOf(nodeRED string) string {
	return filepath.Join(nodeRED, "../@node-red/editor-client/public/red")
}

// The editor is one file of two megabytes, which takes seconds to parse.
var probedEditor = sync.OnceValues(func() ([]script, error) {
	nodeRED, err := fetchNodeRED()
	if err != nil {
		return nil, err
	}
	return instrument(editorOf(nodeRED), nil, "red.js")
})

func startNodeRED(ctx context.Context, c *Copy, nodeRED string) error {
	scripts, err := probedEditor()
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(c.dir, "settings.js"), []byte(nodeREDSettings), 0o644); err != nil {
		return err
	}
	if err := c.spawn(ctx, "", nil, "node", filepath.Join(nodeRED, "red.js"), "--userDir", c.dir); err != nil {
		return err
	}
	server, err := url.Parse(c.URL)
	if err != nil {
		return err
	}
	proxy := newProxy(func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = server.Scheme, server.Host })
	c.Log = c.output()
	return c.serveProbed(proxy, editorOf(nodeRED), scripts, func(string) string { return "/red/red.min.js" })
}

func fetchTodoMVC() (string, error) { return supply.Npm("todomvc", "0.1.1") }

func startTodoMVC(_ context.Context, c *Copy, todoMVC string) error {
	root := filepath.Join(todoMVC, "examples/backbone")
	scripts, err := instrument(root, nil, strings.Fields(
		"js/app.js js/collections/todos.js js/models/todo.js js/routers/router.js js/views/app-view.js js/views/todo-view.js")...)
	if err != nil {
		return err
	}
	app := http.NewServeMux()
	app.Handle("/", http.FileServer(http.Dir(root)))
	// Every example asks for the site's sidebar, which lives above its folder.
	app.HandleFunc("/learn.json", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })
	return c.serveProbed(app, root, scripts, func(file string) string { return "/" + file })
}

func fetchSVGEdit() (string, error) { return supply.Npm("svgedit", "7.4.2") }

// The bundle holds that of the drawing canvas, and both hold libraries.
var probedSVGEdit = sync.OnceValues(func() ([]script, error) {
	svgEdit, err := fetchSVGEdit()
	if err != nil {
		return nil, err
	}
	editor, err1 := readSourceMap(filepath.Join(svgEdit, "dist/editor/Editor.js.map"))
	canvas, err2 := readSourceMap(filepath.Join(svgEdit, "../@svgedit/svgcanvas/dist/svgcanvas.js.map"))
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	return instrument(filepath.Join(svgEdit, "dist/editor"), func(line, column int) bool {
		file, _, line, column, _ := editor.Source(line, column)
		if strings.HasSuffix(file, "/dist/svgcanvas.js") {
			file, _, _, _, _ = canvas.Source(line, column)
		}
		return file != "" && !strings.Contains(file, "node_modules/")
	}, "Editor.js")
})

func readSourceMap(path string) (*sourcemap.Consumer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return sourcemap.Parse("", data)
}

func startSVGEdit(_ context.Context, c *Copy, svgEdit string) error {
	scripts, err := probedSVGEdit()
	if err != nil {
		return err
	}
	root := filepath.Join(svgEdit, "dist/editor")
	return c.serveProbed(http.FileServer(http.Dir(root)), root, scripts, func(file string) string { return "/" + file })
}
