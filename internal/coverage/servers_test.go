package coverage_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rummage-test/rummage"
	"github.com/rummage-test/rummage/internal/config"
	"github.com/rummage-test/rummage/internal/coverage/jacoco"
	"github.com/rummage-test/rummage/internal/coverage/lines"
	"github.com/rummage-test/rummage/internal/driver/desktop/desktoptest"
	"github.com/rummage-test/rummage/internal/porttest"
)

// explore returns a short run's result, and the lines of one source.
func explore(t *testing.T, o rummage.Options, source string) (*rummage.Result, []lines.File) {
	t.Helper()
	o.Out, o.Workers, o.Seed, o.Offline, o.Oracles.Off = t.TempDir(), 1, 1, true, []string{"all"}
	result, err := rummage.Explore(t.Context(), o)
	check(t, err)
	text, err := os.ReadFile(filepath.Join(result.Dir, source+".lcov"))
	if err != nil {
		t.Fatalf("%v, with the figures %+v", err, result.Coverage)
	}
	files, err := lines.Parse(string(text))
	check(t, err)
	return result, files
}

func TestRecipes(t *testing.T) {
	// In each app, line 4 runs when the link is followed, and line 7 never does.
	for name, files := range map[string]map[string]string{
		"php": {"index.php": `<?php
echo '<a href="/?go=1">Go</a>';
if (isset($_GET['go'])) {
  echo 'Gone';
}
if (isset($_GET['never'])) {
  echo 'Never';
}`},
		"node": {"server.js": `require("http").createServer((request, response) => {
  response.setHeader("Content-Type", "text/html");
  if (request.url === "/go") {
    response.write("Gone");
  }
  response.end('<a href="/go">Go</a>'); }).on("upgrade", (request, socket) => {
  socket.end("Never");
}).listen(process.env.PORT, "127.0.0.1");`},
		"go": {"go.mod": "module app\ngo 1.22\n", "app.go": `package main; import ("net/http"; "os")
func serve(w http.ResponseWriter, r *http.Request) { w.Write([]byte("<a href=/go>Go</a>"))
	if r.URL.Path == "/go" {
		w.Write([]byte("Gone"))
	}
	if r.URL.Path == "/never" {
		w.Write([]byte("Never"))
	}
}
func main() { http.HandleFunc("/", serve); http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil) }`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := rummage.Options{Dir: folder(t, files), Actions: 4, Rate: 1.5}
			check(t, os.CopyFS(o.Dir, os.DirFS("../../examples/coverage/"+name)))
			check(t, os.Symlink(nodeModules(t), filepath.Join(o.Dir, "node_modules")))
			_, err := config.Load(filepath.Join(o.Dir, config.Name), os.LookupEnv, &o)
			check(t, err)
			free := strings.NewReplacer("3000", fmt.Sprint(porttest.Free(t)))
			o.Target, o.Start = free.Replace(o.Target), free.Replace(o.Start)
			o.Coverage.Servers[0].EachAction = true // The result then depends on no last poll.
			result, measured := explore(t, o, name)
			lcov := string(lines.LCOV(measured[:1]))
			if !strings.Contains(lcov, "DA:4,1\n") || !strings.Contains(lcov, "DA:7,0\n") || result.Coverage[0].Covered == 0 {
				t.Errorf("the figures are %+v, of\n%s", result.Coverage, lcov)
			}
		})
	}
}

func TestFailingPollIsReported(t *testing.T) {
	t.Parallel()
	dir := folder(t, map[string]string{"index.html": `<a href="/">Again</a>`, "once": "SF:a\nDA:1,1\nDA:2,0\n"})
	o := rummage.Options{Dir: dir, Target: "http://127.0.0.1:{port}", Start: "php -S 127.0.0.1:{port}", Actions: 4, Rate: 3}
	o.Coverage.Servers = []rummage.CoverageServer{{Command: "cat once && rm once", Every: 100 * time.Millisecond}}
	result, _ := explore(t, o, "server")
	if f := result.Coverage[0]; result.Actions != 4 || f.Covered != 1 || f.Total != 2 || !strings.Contains(fmt.Sprint(f.Notes), "once") {
		t.Errorf("%d actions gave %+v", result.Actions, f)
	}
	series, err := os.ReadFile(filepath.Join(result.Dir, "coverage.csv"))
	check(t, err)
	if want := "seconds,actions,worker,sequence,states,transitions,unvisited,server_lines,server_lines_total,server_lines_sequence,app_cpu,app_mb,browser_cpu,browser_mb,rummage_cpu,rummage_mb\n"; !strings.HasPrefix(string(series), want) {
		t.Errorf("the series is\n%s", series)
	}
}

func TestTomcat(t *testing.T) {
	t.Parallel()
	const home, examples = "/usr/share/tomcat10", "/usr/share/tomcat10-examples/examples"
	port, agentPort := porttest.Free(t), porttest.Free(t)
	dir := folder(t, map[string]string{"conf/server.xml": fmt.Sprintf(`<Server port="-1"><Service name="Catalina"><Connector address="127.0.0.1" port="%d"/>
		<Engine name="Catalina" defaultHost="localhost"><Host name="localhost"><Context path="" docBase="%s"><Resources allowLinking="true"/>
		<JarScanner scanClassPath="false"/></Context></Host></Engine></Service></Server>`, port, examples)})
	check(t, os.WriteFile(filepath.Join(dir, "conf/catalina.properties"), []byte(`common.loader="${catalina.home}/lib/*.jar"`), 0o666))
	agent, err := jacoco.WriteAgent(dir)
	check(t, err)
	o := rummage.Options{
		Target: fmt.Sprintf("http://127.0.0.1:%d/servlets/servlet/RequestParamExample", port), Actions: 6, Dir: dir,
		Start: fmt.Sprintf("java -XX:TieredStopAtLevel=1 '%s' -Dcatalina.home=%s -Dcatalina.base=. -cp '%[2]s/bin/*' org.apache.catalina.startup.Bootstrap", jacoco.AgentFlag(agent, agentPort), home),
	}
	o.Coverage = rummage.CoverageSettings{JaCoCo: fmt.Sprint("127.0.0.1:", agentPort), Classes: []string{examples + "/WEB-INF/classes"}}
	result, files := explore(t, o, "java")
	covered := map[string]int{}
	for _, f := range files {
		covered[f.Name] = f.Covered()
	}
	if never, listed := covered["CookieExample.java"]; covered["RequestParamExample.java"] < 40 || never != 0 || !listed || result.Coverage[1].Covered == 0 {
		t.Errorf("the figures are %+v, and the covered lines %v", result.Coverage, covered)
	}
	run(t, examples+"/WEB-INF/classes", "genhtml", "-q", "--branch-coverage", "--no-source", "-o", t.TempDir(), filepath.Join(result.Dir, "java.lcov"))
}

func TestDesktopAppIsMeasuredBySequence(t *testing.T) {
	t.Parallel()
	o := rummage.Options{Sequences: 2, SequenceActions: 4, Coverage: rummage.CoverageSettings{Client: true}}
	o.Desktop.Command = append(desktoptest.Pantry(t), "sound")
	result, _ := explore(t, o, "java")
	series, err := os.ReadFile(filepath.Join(result.Dir, "coverage.csv"))
	check(t, err)
	for row := range strings.Lines(string(series)) {
		// The second sequence starts with what the app's start covers, which is less than the first has reached.
		if f := strings.Split(row, ","); f[3] == "2" {
			if f[9] == "0" || f[9] == f[7] {
				t.Errorf("the series is\n%s", series)
			}
			return
		}
	}
	t.Errorf("there is no second sequence in\n%s", series)
}
