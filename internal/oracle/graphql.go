package oracle

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/ui"
)

type graphQLAnswer struct {
	Errors []struct {
		Message    string
		Path       []any
		Extensions struct{ Code, Classification string }
	}
}

var (
	// refusal matches errors by which a GraphQL server declines a request.
	refusal = regexp.MustCompile(`(?i)auth|forbidden|permission|denied|not allowed|logged in|not.?found|invalid|validation|bad.?(?:user|request)|required|must |already|too (?:long|short|many)|persisted`)
	broke   = regexp.MustCompile(`(?i)internal|unexpected|cannot read|non-nullable|is not a function|is not defined|nil pointer|NoneType|exception`)
)

func (j *judge) graphQLError(s *scene, e *ui.Event) extend.Fault {
	x := e.Exchange
	if !strings.Contains(x.Response, `"errors"`) {
		return extend.Fault{}
	}
	var answers []graphQLAnswer
	body := strings.TrimSpace(x.Response)
	if !strings.HasPrefix(body, "[") {
		body = "[" + body + "]"
	}
	if json.Unmarshal([]byte(body), &answers) != nil {
		answers = cutAnswer(x.Response)
	}
	for _, answer := range answers {
		for _, problem := range answer.Errors {
			code := problem.Extensions.Code + problem.Extensions.Classification
			// Some servers call every error internal that a resolver did not classify.
			declined := refusal.MatchString(code+" "+problem.Message) || s.wrong || code != "" && !broke.MatchString(code)
			if problem.Message == "" || declined && !broke.MatchString(problem.Message) {
				continue
			}
			field := fieldPath(problem.Path)
			if field == "" {
				field = strings.TrimSpace(operation(x.Request))
			}
			return fault(GraphQL, "GraphQL "+field+": "+firstLine(problem.Message), e, GraphQL, field, j.typed.mask(problem.Message))
		}
	}
	return extend.Fault{}
}

// cutAnswer reads the first error of an answer whose end was cut off.
func cutAnswer(body string) []graphQLAnswer {
	m := firstGraphQLError.FindStringSubmatch(body)
	var answers []graphQLAnswer
	if m == nil || json.Unmarshal([]byte(`[{"errors":[{`+m[1]+`}]}]`), &answers) != nil {
		return nil
	}
	return answers
}

var firstGraphQLError = regexp.MustCompile(`"errors"\s*:\s*\[\s*\{\s*("message"\s*:\s*"(?:[^"\\]|\\.)*")`)

func fieldPath(steps []any) string {
	var names []string
	for _, step := range steps {
		if name, ok := step.(string); ok {
			names = append(names, name)
		}
	}
	return strings.Join(slices.Compact(names), ".")
}
