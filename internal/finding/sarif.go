package finding

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rummage-test/rummage/ui"
)

type object = map[string]any

// In a SARIF message, brackets start a link and braces a placeholder.
var sarifText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// sarif returns the findings as a SARIF 2.1.0 log.
func sarif(findings []Finding, dir string, policy Policy, trouble error) object {
	rules, results := []object{}, []object{}
	var names []string
	for i := range findings {
		f := &findings[i]
		if !slices.Contains(names, f.Oracle) {
			names = append(names, f.Oracle)
			rules = append(rules, object{"id": f.Oracle, "shortDescription": object{"text": "Fault found by the " + f.Oracle + " oracle"}})
		}
		result := object{
			"ruleId": f.Oracle, "ruleIndex": slices.Index(names, f.Oracle), "level": "error",
			"message":             object{"text": sarifText.Replace(f.report(dir))},
			"locations":           []object{{"physicalLocation": f.sarifLocation(dir)}},
			"partialFingerprints": object{"rummage/v1": f.ID, "primaryLocationLineHash": f.ID + ":1"},
			"suppressions":        []object{}, // Either all results have the list, or none.
			"occurrenceCount":     f.Count,
			"properties":          object{"status": f.Status, "url": f.Location, "steps": f.Trace.Len()},
		}
		if !policy.Fails(*f) {
			result["level"] = "note"
		}
		if f.Accepted {
			result["suppressions"] = []object{{"kind": "external", "justification": policy.Excuse(*f)}}
		}
		results = append(results, result)
	}
	invocation := object{"executionSuccessful": trouble == nil}
	if trouble != nil {
		invocation["toolExecutionNotifications"] = []object{{"level": "error", "message": object{"text": sarifText.Replace(trouble.Error())}}}
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "Rummage", "informationUri": "https://github.com/rummage-test/rummage", "rules": rules}},
			"invocations": []object{invocation},
			"columnKind":  "utf16CodeUnits",
			"results":     results,
		}},
	}
}

// sarifLocation is the app's source where a stack names it, and otherwise the
// trace, since code scanning drops a result that has no file.
func (f *Finding) sarifLocation(dir string) object {
	place := ui.Frame{File: filepath.ToSlash(filepath.Join(dir, f.TracePath()))}
	if filepath.IsAbs(dir) {
		place.File = f.TracePath()
	}
	if f.Event != nil {
		if i := slices.IndexFunc(f.Event.Stack, func(frame ui.Frame) bool { return !frame.Library }); i >= 0 {
			frame := f.Event.Stack[i]
			frame.File, _, _ = strings.Cut(frame.File, "?")
			if plain, err := url.PathUnescape(frame.File); err == nil {
				frame.File = plain
			}
			if frame.File = path.Clean("/" + frame.File)[1:]; frame.File != "" && !strings.Contains(frame.File, ":") {
				place = frame
			}
		}
	}
	return object{
		"artifactLocation": object{"uri": (&url.URL{Path: place.File}).String()},
		"region":           object{"startLine": max(place.Line, 1), "startColumn": max(place.Column, 1)},
	}
}
