package login

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/rummage-test/rummage/internal/proc"
)

// commandTime is ample for a script that drives a browser of its own.
const commandTime = 2 * time.Minute

func validHeader(name, value string) bool {
	return httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value)
}

// A capped buffer keeps the start of what is written to it.
type capped struct{ kept bytes.Buffer }

func (c *capped) Write(p []byte) (int, error) {
	c.kept.Write(p[:min(len(p), maxSession+1-c.kept.Len())])
	return len(p), nil
}

// runCommand returns what the account's login command adds to its given pass.
func (l *Login) runCommand(ctx context.Context, a *account) (pass, error) {
	var stdout, stderr capped
	cmd := proc.Shell(a.Command)
	cmd.Env = append(os.Environ(), "RUMMAGE_TARGET="+l.target.String(), "RUMMAGE_USER="+a.User, "RUMMAGE_PASSWORD="+a.Password)
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.settings.Dir, &stdout, &stderr
	p, err := proc.Start(cmd)
	if err != nil {
		return pass{}, fmt.Errorf("cannot start the login command: %w", err)
	}
	defer p.Stop()
	select {
	case <-ctx.Done():
		return pass{}, ctx.Err()
	case <-time.After(commandTime):
		return pass{}, fmt.Errorf("the login command has not ended after %v", commandTime)
	case <-p.Done():
	}
	if err := p.Err(); err != nil {
		lines := strings.Split(strings.TrimSpace(l.vault.Redact(stderr.kept.String())), "\n")
		return pass{}, fmt.Errorf("the login command failed (%w): %q", err, lines[len(lines)-1])
	}
	if stdout.kept.Len() > maxSession {
		return pass{}, fmt.Errorf("the login command printed more than %d MB", maxSession>>20)
	}
	return readOutput(a.given, strings.TrimSpace(strings.TrimPrefix(stdout.kept.String(), "\ufeff")))
}

// readOutput never quotes the output, which holds secrets.
func readOutput(given pass, output string) (pass, error) {
	if strings.HasPrefix(output, "{") {
		session, err := parseSession([]byte(output))
		if err != nil {
			return pass{}, fmt.Errorf("the login command's output: %w", err)
		}
		if given.session != nil {
			session.Cookies = slices.Concat(given.session.Cookies, session.Cookies)
		}
		given.session = session
		return given, nil
	}
	headers, cookies := map[string]string{}, map[string]string{}
	for line := range strings.Lines(output) {
		name, value, ok := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		switch {
		case name == strings.TrimSpace(name) && ok && validHeader(name, value):
		case strings.TrimSpace(line) == "":
			continue
		default:
			return pass{}, errOutput
		}
		if !strings.EqualFold(name, "Cookie") {
			headers[name] = value
			continue
		}
		parsed, err := http.ParseCookie(value)
		if err != nil {
			return pass{}, errOutput
		}
		for _, cookie := range parsed {
			cookies[cookie.Name] = cookie.Value
		}
	}
	if len(headers)+len(cookies) == 0 {
		return pass{}, errOutput
	}
	return given.with(cookies, headers), nil
}

var errOutput = errors.New(`the login command must print a storage state as JSON, or lines such as "Cookie: name=value" and "Authorization: Bearer TOKEN"`)
