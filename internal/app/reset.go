package app

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/rummage-test/rummage/internal/hint"
)

// resetRequest matches a URL, or a method with a URL or a path. A bare path is a program.
var resetRequest = regexp.MustCompile(`^(?:(GET|POST|PUT|DELETE)\s+(/\S*|https?://\S+)|(https?://\S+))$`)

// resetURL returns the request that resets the instance, or no address if a command does.
func (in *Instance) resetURL() (method, address string) {
	parts := resetRequest.FindStringSubmatch(strings.TrimSpace(in.fill(in.settings.Reset)))
	if parts == nil {
		return "", ""
	}
	method, address = parts[1], parts[2]+parts[3]
	if u, err := ParseTarget(in.Target); err == nil && strings.HasPrefix(address, "/") {
		address = u.Scheme + "://" + u.Host + address
	}
	return method, address
}

// resetKey is equal for instances that one reset serves.
func (in *Instance) resetKey() string {
	_, address := in.resetURL()
	return in.fill(in.settings.Reset) + " " + address
}

// ResetsApart reports whether resetting one instance leaves the others alone: the
// reset names the port, or is a path on the instance.
func (p *Pool) ResetsApart() bool {
	parts := resetRequest.FindStringSubmatch(strings.TrimSpace(p.settings.Reset))
	return strings.Contains(p.settings.Reset, PortPlaceholder) || parts != nil && strings.HasPrefix(parts[2], "/")
}

// Reset restores the instance's data. It does nothing if the settings do not say how.
func (in *Instance) Reset(ctx context.Context) error {
	if in.settings.Reset == "" {
		return nil
	}
	// What the app logs meanwhile is no step's doing.
	defer in.journal.skip()
	if method, address := in.resetURL(); address != "" {
		return in.resetByRequest(ctx, method, address)
	}
	output := new(stream)
	process, err := in.run(in.settings.Reset, output)
	if err != nil {
		return fmt.Errorf("cannot run the `reset:` command: %w", err)
	}
	defer process.Stop()
	select {
	case <-ctx.Done():
		return fmt.Errorf("the `reset:` command did not finish: %w", ctx.Err())
	case <-process.Done():
	}
	if err := process.Err(); err != nil {
		return in.withOutput(fmt.Errorf("the `reset:` command failed: %w", err), output)
	}
	return nil
}

// resetByRequest posts, unless a method is given or the app takes no post there.
func (in *Instance) resetByRequest(ctx context.Context, method, address string) error {
	methods := []string{method}
	if method == "" {
		methods = []string{http.MethodPost, http.MethodGet}
	}
	var status int
	for _, method := range methods {
		var err error
		if status, err = in.request(ctx, method, address); err != nil {
			return hint.Add(fmt.Errorf("cannot reset the app: %w", err), "Check the address in `reset:`.")
		}
		if status < http.StatusBadRequest {
			return nil
		}
		if status != http.StatusNotFound && status != http.StatusMethodNotAllowed && status != http.StatusNotImplemented {
			break
		}
	}
	return hint.Add(fmt.Errorf("cannot reset the app: %s answered %d", in.settings.Redact(address), status),
		"`reset:` needs an address that answers with success and needs no login.")
}
