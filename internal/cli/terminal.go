package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"github.com/rummage-test/rummage/internal/report"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// styled returns a writer that keeps only the styles that out can show.
func (e *Env) styled(out io.Writer) io.Writer {
	var environ []string
	for _, name := range []string{"TERM", "COLORTERM", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"} {
		if value, ok := e.LookupEnv(name); ok {
			environ = append(environ, name+"="+value)
		}
	}
	return colorprofile.NewWriter(out, environ)
}

// display returns the progress display: live on a terminal, and plain lines in CI.
func (e *Env) display() *report.Display {
	ci, _ := e.LookupEnv("CI")
	kind, _ := e.LookupEnv("TERM")
	if !isTerminal(e.Stderr) || ci != "" || kind == "dumb" {
		return report.NewDisplay(e.styled(e.Stderr), nil)
	}
	return report.NewDisplay(e.styled(e.Stderr), func() int { return columns(e.Stderr) })
}

// columns returns a terminal's width.
func columns(terminal io.Writer) int {
	if width, _, err := term.GetSize(int(terminal.(*os.File).Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func (e *Env) notice(line string) { fmt.Fprintln(e.Stderr, report.Text(line)) }

// confirm asks a question to which anything but a yes is a no.
func (e *Env) confirm(ctx context.Context, question string) bool {
	fmt.Fprint(e.Stderr, report.Text(question), " [y/N] ")
	select {
	case line := <-e.nextLine():
		answer := strings.ToLower(strings.TrimSpace(line))
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		fmt.Fprintln(e.Stderr)
		return false
	}
}

// nextLine delivers the next line of input, and is closed at the input's end.
func (e *Env) nextLine() <-chan string {
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := bufio.NewReader(e.Stdin).ReadString('\n'); err == nil {
			lines <- line
		}
	}()
	return lines
}
