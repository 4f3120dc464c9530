package finding

import (
	"encoding/xml"
	"strings"
)

// A Case is one line of a JUnit report. It has passed unless one of Failure,
// Error and Skipped gives a reason.
type Case struct {
	Name, Class             string
	Failure, Error, Skipped string
	// Detail goes with the reason.
	Detail string
}

func explored(findings []Finding, dir string, policy Policy, trouble error) []Case {
	cases := []Case{{Name: "the app was tested", Class: "run"}}
	if trouble != nil {
		cases[0].Error = trouble.Error()
	}
	for _, f := range findings {
		c := Case{Name: f.ID + " " + f.Message, Class: f.Oracle, Skipped: policy.Excuse(f), Detail: f.report(dir)}
		if c.Skipped == "" {
			c.Failure = f.Message
		}
		cases = append(cases, c)
	}
	return cases
}

type junitReason struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Detail  string `xml:",chardata"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    int          `xml:"time,attr"`
	Skipped *junitReason `xml:"skipped"`
	Error   *junitReason `xml:"error"`
	Failure *junitReason `xml:"failure"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

// JUnit returns a JUnit XML report with one suite.
func JUnit(target string, cases []Case) []byte {
	suite := junitSuite{Name: strings.TrimSpace("Rummage " + target), Tests: len(cases)}
	for _, c := range cases {
		out := junitCase{Name: c.Name, Class: "rummage." + c.Class}
		switch {
		case c.Error != "":
			suite.Errors++
			out.Error = &junitReason{c.Error, c.Class, c.Detail}
		case c.Failure != "":
			suite.Failures++
			out.Failure = &junitReason{c.Failure, c.Class, c.Detail}
		case c.Skipped != "":
			suite.Skipped++
			out.Skipped = &junitReason{Detail: c.Skipped}
		}
		suite.Cases = append(suite.Cases, out)
	}
	text, _ := xml.MarshalIndent(struct { // Plain data, which cannot fail.
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + string(text) + "\n")
}
