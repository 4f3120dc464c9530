// Package coverage measures what a run has reached after every action: the app's
// code, the model, and the CPU and memory that it took. All of it goes through
// the store, so that a fleet's coverage is whole.
package coverage

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/hint"
)

// The names of the sources that need no name from the user.
const (
	Browser = "browser"
	Java    = "java"
)

// Settings say which code to measure.
type Settings struct {
	// Client measures the JavaScript in the browser, or a Java desktop app.
	Client bool `yaml:"client"`
	// JaCoCo is the HOST:PORT of JaCoCo's agent in a Java server.
	JaCoCo string `yaml:"jacoco"`
	// Classes lists the jars and folders of the Java classes to measure. The default
	// for a desktop app is its command's jar or class path.
	Classes []string `yaml:"classes" config:"path"`
	// Servers lists commands and URLs that yield LCOV, Cobertura or a Go cover profile.
	Servers []Server `yaml:"servers"`
	// Processes names further programs whose CPU and memory are recorded, such as
	// database: postgres.
	Processes map[string]string `yaml:"processes"`
}

// A Server is code whose coverage is polled.
type Server struct {
	// Name is its name in the results. The default is server.
	Name string `yaml:"name"`
	// Command is a shell command that prints the coverage.
	Command string `yaml:"command"`
	// URL answers with the coverage. A path is asked of each instance of the app.
	URL string `yaml:"url"`
	// Every is the pause between polls. The default is 1s.
	Every time.Duration `yaml:"every"`
	// EachAction polls after every action instead, so that new code guides the run.
	EachAction bool `yaml:"each-action"`
}

func (s Server) name() string { return cmp.Or(s.Name, "server") }

// Names become those of files and columns.
var plainName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,39}$`)

func checkName(name string, taken map[string]bool) error {
	if !plainName.MatchString(name) {
		return hint.Add(fmt.Errorf("%.40q cannot be a name", name), "Use small letters, digits and hyphens.")
	}
	if taken[name] {
		return hint.Add(fmt.Errorf("the name %s is taken", name), "Give each its own.")
	}
	taken[name] = true
	return nil
}

// Validate names the first setting that is wrong.
func (s *Settings) Validate() error {
	if _, _, err := net.SplitHostPort(s.JaCoCo); s.JaCoCo != "" && err != nil {
		return fmt.Errorf("jacoco is %.40q, and not HOST:PORT such as localhost:6300", s.JaCoCo)
	}
	if s.JaCoCo != "" && len(s.Classes) == 0 {
		return hint.Add(errors.New("jacoco needs the classes to measure"), "List their jars or folders under `classes:`.")
	}
	taken := map[string]bool{Browser: true, Java: true}
	for _, server := range s.Servers {
		if err := checkName(server.name(), taken); err != nil {
			return err
		}
		u, err := url.Parse(server.URL)
		switch {
		case (server.Command == "") == (server.URL == ""):
			return fmt.Errorf("%s needs either a command or a url", server.name())
		case server.URL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" && !strings.HasPrefix(server.URL, "/")):
			return fmt.Errorf("the url of %s must start with http://, https:// or /", server.name())
		case server.Every < 0:
			return fmt.Errorf("the pause between polls of %s must be above zero", server.name())
		}
	}
	taken = map[string]bool{self: true, Browser: true}
	for name := range s.Processes {
		if err := checkName(name, taken); err != nil {
			return err
		}
	}
	return nil
}
