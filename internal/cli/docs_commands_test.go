package cli

import (
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rummage-test/rummage/examples/game"
	"github.com/rummage-test/rummage/internal/report"
)

var (
	commandLine   = regexp.MustCompile(`(?m)^[ -]*(?:(?:run|start): )?(?:\w+=\S+ )*rummage (.+)$`)
	inlineCommand = regexp.MustCompile("`rummage ([^`]+)`")
	inlineFlag    = regexp.MustCompile("`--([a-z-]+)")
)

// arguments splits a line as a shell would, up to its first pipe or redirection.
func arguments(line string) []string {
	args := need(shlex.Split(line))
	if i := slices.IndexFunc(args, func(word string) bool { return word == "|" || word == ">" }); i >= 0 {
		return args[:i]
	}
	return args
}

// documented returns the arguments of each command line in the manual's samples and the help's examples, once each.
func documented() [][]string {
	var samples []string
	for _, p := range manual() {
		samples = slices.Concat(samples, p.samples[""], p.samples["sh"], p.samples["yaml"])
	}
	for _, cmd := range family(newRoot(new(Env))) {
		samples = append(samples, cmd.Example)
	}
	lines := map[string][]string{}
	for _, match := range commandLine.FindAllStringSubmatch(strings.Join(samples, "\n"), -1) {
		args := arguments(match[1])
		lines[strings.Join(args, " ")] = args
	}
	return slices.SortedFunc(maps.Values(lines), slices.Compare)
}

// find returns the command that args name, and the rest of them.
func find(args []string) (*cobra.Command, []string, error) {
	root := newRoot(new(Env))
	root.InitDefaultVersionFlag()
	cmd, rest, err := root.Find(args)
	cmd.InitDefaultHelpFlag()
	return cmd, rest, err
}

// parse does all that a command does with its arguments before it runs, and holds each value against those that its flag suggests.
func parse(args []string) (*cobra.Command, error) {
	cmd, rest, err := find(args)
	if err != nil {
		return nil, err
	}
	err = errors.Join(cmd.ParseFlags(rest), cmd.ValidateArgs(cmd.Flags().Args()))
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if complete, ok := cmd.GetFlagCompletionFunc(flag.Name); ok && flag.Value.Type() == "string" {
			if words, _ := complete(cmd, nil, ""); words != nil && !slices.Contains(words, flag.Value.String()) {
				err = errors.Join(err, fmt.Errorf("--%s takes one of %v", flag.Name, words))
			}
		}
	})
	return cmd, err
}

func TestDocumentedCommandsParse(t *testing.T) {
	for _, args := range documented() {
		if _, err := parse(args); err != nil {
			t.Errorf("rummage %s: %v", strings.Join(args, " "), err)
		}
	}
	for _, wrong := range []string{"explor", "explore --time 60", "explore --strategy best", "diff a", "chart run a"} {
		if _, err := parse(arguments(wrong)); err == nil {
			t.Errorf("rummage %s would pass", wrong)
		}
	}
}

// Prose has placeholders for values and leaves arguments out, so only its names are checked.
func TestCommandsAndFlagsInProseExist(t *testing.T) {
	all := family(newRoot(new(Env)))
	for _, p := range manual() {
		for _, match := range inlineCommand.FindAllStringSubmatch(p.prose, -1) {
			line, _, _ := strings.Cut(match[1], " -- ")
			cmd, rest, err := find(strings.Fields(strings.TrimPrefix(line, "COMMAND")))
			if err != nil || slices.ContainsFunc(rest, func(word string) bool {
				name, isFlag := strings.CutPrefix(word, "--")
				return isFlag && cmd.Flag(name) == nil
			}) {
				t.Errorf("%s names %s, which does not exist", p.name, match[0])
			}
		}
		for _, match := range inlineFlag.FindAllStringSubmatch(p.prose, -1) {
			if !slices.Contains([]string{"help", "version"}, match[1]) && !slices.ContainsFunc(all, func(cmd *cobra.Command) bool { return cmd.Flag(match[1]) != nil }) {
				t.Errorf("%s names --%s, which no command has", p.name, match[1])
			}
		}
	}
}

// tooCostly reports whether a command needs a person, a login, a program or a file of the reader's own, or a long time.
func tooCostly(cmd *cobra.Command) bool {
	needs := []string{"headed", "watch", "user", "cookie", "session", "start", "bindings", "generator"}
	return slices.Contains([]string{"demo", "login", "compare"}, cmd.Name()) || cmd.ArgsLenAtDash() >= 0 || slices.ContainsFunc(needs, cmd.Flags().Changed)
}

// A reader has what the manual takes for granted: an app, runs of it, a game and its chart.
type reader struct {
	home, app, game string
	// names turn the manual's ids into the run's.
	names *strings.Replacer
}

func newReader(t *testing.T) *reader {
	app, played := httptest.NewServer(new(counterApp)), httptest.NewServer(game.Handler(false))
	t.Cleanup(app.Close)
	t.Cleanup(played.Close)
	r := &reader{home: t.TempDir(), app: app.URL, game: played.URL}
	t.Chdir(r.home)
	const run = "rummage-out/RUN"
	expectRun(t, exitFindings, "", "explore", r.app, "--offline", "--workers", "1", "--stop-at-complete", "--out", run)
	expectRun(t, exitFindings, "", "explore", r.app, "--offline", "--workers", "1", "--stop-at-complete", "--out", "first", "--store", "shared.db", "--run", "nightly")
	for to, from := range map[string]string{"out": run, "release": run, "next": run, "traces": run + "/findings"} {
		need(0, os.CopyFS(to, os.DirFS(from)))
	}
	for to, from := range map[string]string{"game.xmi": "game.yaml", "game.bindings.yaml": "game.bindings.yaml"} {
		need(0, os.WriteFile(to, need(os.ReadFile(filepath.Join(repository, "examples", "game", from))), 0o600))
	}
	need(0, os.WriteFile("by-path.yaml", []byte("identity: {properties: [path]}"), 0o600))
	expectRun(t, exitClean, "", "baseline", run)
	expectRun(t, exitClean, "", "chart", "generate", "game.xmi")
	expectRun(t, exitClean, "", "chart", "generate", "game.xmi", "--out", "suite.json")
	stored := need((&optionFlags{cmd: new(cobra.Command)}).openStored(t.Context(), []string{run}))
	defer stored.close()
	states := stored.run.Model().States()
	r.names = strings.NewReplacer("/ID/", "/"+need(report.Read(run)).Findings[0].ID+"/", "3fa1", states[0].ID, "9c07", states[1].ID)
	return r
}

// adapt points a command line at the reader's own servers and store, and cuts it short.
func (r *reader) adapt(cmd *cobra.Command, args []string) []string {
	args = slices.Clone(args)
	for i, word := range args {
		switch before := args[max(i-1, 0)]; {
		case before == "--store":
			args[i] = "shared.db"
		case before == "--target", strings.Contains(cmd.Use, "URL") && slices.Contains(cmd.Flags().Args(), word):
			args[i] = r.app
		default:
			args[i] = r.names.Replace(word)
		}
	}
	if cmd.Flag("offline") != nil {
		args = append(args, "--offline")
	}
	switch {
	case cmd.Name() == "walk":
		args = append(args, "--target", r.game, "--players", "5", "--actions", "50")
	case cmd.Name() != "explore":
	case cmd.Flags().NArg() == 0 && !cmd.Flags().Changed("resume"):
		args = append(args, r.app)
		fallthrough
	default:
		args = append(args, "--workers", "1", "--actions", "1")
	}
	return args
}

// enter gives a command a copy of the reader's folder, without what the command is to make.
func (r *reader) enter(t *testing.T, cmd *cobra.Command) {
	t.Chdir(t.TempDir())
	need(0, os.CopyFS(".", os.DirFS(r.home)))
	if out, _ := cmd.Flags().GetString("out"); out != "" && !cmd.Flags().Changed("resume") {
		if !filepath.IsLocal(out) {
			t.Fatal("--out leaves the test's folder")
		}
		need(0, os.RemoveAll(out))
	}
	if cmd.Flags().Changed("skeleton") {
		need(0, os.Remove("game.bindings.yaml"))
	}
}

func TestDocumentedCommandsRun(t *testing.T) {
	r, ran := newReader(t), 0
	for _, args := range documented() {
		cmd, err := parse(args)
		if err != nil || tooCostly(cmd) {
			continue
		}
		ran++
		t.Run(strings.Join(args, " "), func(t *testing.T) {
			r.enter(t, cmd)
			if code, out := runCommand(r.adapt(cmd, args)...); code == exitFailed {
				t.Errorf("it could not run. If it only lacks a file, add that in newReader.\n%s", out)
			}
		})
	}
	if t.Logf("ran %d of %d", ran, len(documented())); ran < len(documented())/2 {
		t.Error("most commands were not run")
	}
}
