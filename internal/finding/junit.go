package finding

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/rummage-test/rummage/internal/phrase"
)

// A Case is one line of a JUnit report. It has passed unless one of Failure,
// Error and Skipped gives a reason.
type Case struct {
	Name, Class             string
	Failure, Error, Skipped string
	// Detail goes with the reason.
	Detail string
	Took   time.Duration
}

func explored(findings []Finding, dir string, policy Policy, trouble error) []Case {
	cases := []Case{{Name: "the app was tested", Class: "run"}}
	if trouble != nil {
		cases[0].Error = trouble.Error()
	}
	for _, f := range findings {
		// A CI server follows a case from build to build by its name, and a message may hold data.
		c := Case{Name: f.ID + " " + f.Signature, Class: f.Oracle, Skipped: policy.Excuse(f), Detail: f.report(dir)}
		if c.Skipped == "" {
			c.Failure = f.Message
		}
		cases = append(cases, c)
	}
	return cases
}

type junitReason struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    string       `xml:"time,attr"`
	Skipped string       `xml:"skipped,omitempty"`
	Error   *junitReason `xml:"error"`
	Failure *junitReason `xml:"failure"`
}

// Jenkins's schema wants one of these at least.
type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// A junitSuite has all that Ant's schema requires, the empty elements too. It is
// the document's root, which is the one form that all readers take.
type junitSuite struct {
	XMLName   xml.Name      `xml:"testsuite"`
	Name      string        `xml:"name,attr"`
	Tests     int           `xml:"tests,attr"`
	Failures  int           `xml:"failures,attr"`
	Errors    int           `xml:"errors,attr"`
	Skipped   int           `xml:"skipped,attr"`
	Time      string        `xml:"time,attr"`
	Timestamp string        `xml:"timestamp,attr"`
	Hostname  string        `xml:"hostname,attr"`
	Property  junitProperty `xml:"properties>property"`
	Cases     []junitCase   `xml:"testcase"`
	Out       string        `xml:"system-out"`
	Err       string        `xml:"system-err"`
}

// Jenkins makes a link of a case's name.
const maxCaseName = 160

// JUnit returns a JUnit XML report with one suite.
func JUnit(target string, cases []Case) []byte {
	suite := junitSuite{Name: strings.TrimSpace("Rummage " + target), Tests: len(cases), Hostname: "localhost", Property: junitProperty{"generator", "Rummage"}}
	var took time.Duration
	uses := map[string]int{}
	for _, c := range cases {
		out := junitCase{Name: phrase.Head(phrase.Printable(strings.Join(strings.Fields(c.Name), " ")), maxCaseName), Class: "rummage." + c.Class, Time: junitSeconds(c.Took)}
		// GitLab keeps only one of the cases that share a name.
		if uses[out.Name]++; uses[out.Name] > 1 {
			out.Name = fmt.Sprintf("%s (%d)", out.Name, uses[out.Name])
		}
		switch {
		case c.Error != "":
			suite.Errors, out.Error = suite.Errors+1, c.reason(c.Error)
		case c.Failure != "":
			suite.Failures, out.Failure = suite.Failures+1, c.reason(c.Failure)
		case c.Skipped != "":
			suite.Skipped, out.Skipped = suite.Skipped+1, c.Skipped
		}
		suite.Cases, took = append(suite.Cases, out), took+c.Took
	}
	suite.Time, suite.Timestamp = junitSeconds(took), time.Now().Add(-took).UTC().Format("2006-01-02T15:04:05")
	text, _ := xml.MarshalIndent(suite, "", "  ") // Plain data, which cannot fail.
	return []byte(xml.Header + string(text) + "\n")
}

// reason repeats the message in the element's text, which is all that GitLab shows.
func (c Case) reason(message string) *junitReason {
	message, text := phrase.Printable(message), phrase.Printable(c.Detail)
	if !strings.HasPrefix(text, message) {
		text = strings.TrimSpace(message + "\n\n" + text)
	}
	return &junitReason{message, c.Class, text}
}

func junitSeconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }
