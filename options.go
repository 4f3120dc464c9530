package rummage

import (
	"time"

	"github.com/rummage-test/rummage/extend"
	"github.com/rummage-test/rummage/internal/finding"
	"github.com/rummage-test/rummage/internal/guide"
	"github.com/rummage-test/rummage/internal/identity"
	"github.com/rummage-test/rummage/internal/login"
	"github.com/rummage-test/rummage/internal/oracle"
	"github.com/rummage-test/rummage/internal/report"
	"github.com/rummage-test/rummage/internal/strategy"
)

// Options says what to test and how. Flags and rummage.yaml both fill it. Only
// Target is needed: the zero value of every other field is its default.
type Options struct {
	// Target is the app's address. With start, {port} in it stands for a free
	// port, and each worker gets an instance of its own.
	Target string `yaml:"target"`
	// Targets has the addresses of several instances of the app, in place of
	// target. Each worker uses one.
	Targets []string `yaml:"targets"`
	// Start is a shell command that runs the app. Rummage waits until the target
	// answers, watches the command's output for errors, and stops it at the end.
	Start string `yaml:"start"`
	// StartTimeout is how long the app may take to answer. The default is 1m.
	StartTimeout time.Duration `yaml:"start-timeout"`
	// Reset restores the app's data: a shell command, a URL, or a method and a path.
	Reset string `yaml:"reset"`
	// Desktop names a desktop app.
	Desktop DesktopOptions `yaml:",inline"`
	// Logs are the app's log files. An error in one is a finding.
	Logs []string `yaml:"logs" config:"path"`

	// Time bounds the whole command. The default is 2m.
	Time time.Duration `yaml:"time"`
	// Actions ends the run after this many actions.
	Actions int `yaml:"actions"`
	// Sequences ends the run after this many sequences of sequence-actions each.
	Sequences int `yaml:"sequences"`
	// SequenceActions is the number of actions after which a worker restarts.
	SequenceActions int `yaml:"sequence-actions"`
	// StopAtComplete ends the run once every action has been tried in every state.
	StopAtComplete bool `yaml:"stop-at-complete"`
	// Workers is how many explore at once. The default is one for each core, from
	// 2 to 8, or one for each of the targets.
	Workers int `yaml:"workers"`
	// Strategy names the way in which actions are chosen.
	Strategy string `yaml:"strategy"`
	// Seed fixes the random choices. The command line picks one if none is given.
	Seed uint64 `yaml:"seed"`
	// Rate caps the actions per second of all workers together.
	Rate float64 `yaml:"rate"`
	// Require lists routes that the run must reach, such as /orders/:id or /admin/*.
	Require []string `yaml:"require"`

	// Out is the folder for the results. The default is a new one in rummage-out.
	Out string `yaml:"out" config:"path"`
	// Resume continues the run in Out, or the latest one in rummage-out.
	Resume bool `yaml:"-"`
	// From is the folder of an earlier run. This one starts with what that has
	// learned, and checks its findings and transitions first.
	From string `yaml:"-"`
	// Watch serves the report on loopback while the run goes on. Notice gets its address.
	Watch bool `yaml:"-"`
	// Store is a postgres:// URL or an SQLite file through which processes share a run.
	Store string `yaml:"store"`
	// Run is the run's name in the store.
	Run string `yaml:"run"`

	// Allow lists further hosts that are part of the app.
	Allow []string `yaml:"allow"`
	// Offline blocks reads from other hosts as well as writes to them.
	Offline bool `yaml:"offline"`
	// Disposable says that the app's data may be lost. A target that is not on
	// loopback needs it.
	Disposable bool `yaml:"disposable"`
	// ReadOnly blocks every request that could write.
	ReadOnly bool `yaml:"read-only"`
	// Insecure accepts any TLS certificate, such as a self-signed one.
	Insecure bool `yaml:"insecure"`

	// Browser is the path of Chromium, Chrome or Edge. The default is the first found.
	Browser string `yaml:"browser"`
	// Headed shows the browser's window.
	Headed bool `yaml:"headed"`
	// NoSandbox runs the browser without its sandbox.
	NoSandbox bool `yaml:"no-sandbox"`
	// Viewport is the size of the page, such as 390x844.
	Viewport Viewport `yaml:"viewport"`
	// Locale is the browser's language, such as de-DE.
	Locale string `yaml:"locale"`
	// Mask lists CSS selectors of what screenshots must not show.
	Mask []string `yaml:"mask"`

	// Login says how to log in.
	Login LoginSettings `yaml:"login"`
	Guide GuideSettings `yaml:",inline"`
	// Oracles switches built-in checks off, adds others, and ignores known faults.
	Oracles OracleSettings `yaml:"oracles"`
	Policy  `yaml:",inline"`
	// Constants tunes the strategies of the papers.
	Constants StrategySettings `yaml:"strategy-constants"`
	// Identity replaces or adjusts the way in which states are told apart.
	Identity IdentitySettings `yaml:"identity"`
	// Coverage says which of the app's code is measured.
	Coverage CoverageSettings `yaml:"coverage"`

	// Dir is where the start and reset commands run.
	Dir string `yaml:"-"`
	// Secrets are values, by name, that must appear in no output.
	Secrets map[string]string `yaml:"-"`
	// NewStrategy makes each worker's strategy, in place of a built-in one.
	// Strategy is then only its name in the summary.
	NewStrategy func() extend.Strategy `yaml:"-"`
	// NewOracles each make an oracle that is checked along with the built-in ones.
	NewOracles []func() extend.Oracle `yaml:"-"`

	// Confirm asks a person whether a target's data may be lost, in place of Disposable.
	Confirm func(question string) bool `yaml:"-"`
	// Notice receives the few lines that a person should read as the run starts.
	Notice func(line string) `yaml:"-"`
	// Progress is called several times a second while the run goes on.
	Progress func(Progress) `yaml:"-"`
	// ReplayFlags returns what to add to the commands that replay the findings on a target.
	ReplayFlags func(target string) string `yaml:"-"`

	// byHand is set while a person signs in.
	byHand bool
}

// The sections of Options.
type (
	// GuideSettings holds filters, given actions, forms and field values.
	GuideSettings = guide.Settings
	// IdentitySettings holds the manual rules for telling states apart.
	IdentitySettings = identity.Settings
	// LoginSettings holds accounts and the way to log in with them.
	LoginSettings = login.Settings
	// OracleSettings holds the checks beyond the built-in ones.
	OracleSettings = oracle.Settings
	// Policy says which findings fail a run.
	Policy = finding.Policy
	// StrategySettings holds the strategies' constants.
	StrategySettings = strategy.Settings
)

// The entries of the sections' lists.
type (
	// Account is one identity in the app.
	Account = login.Account
	// Filter names controls that are never used.
	Filter = guide.Filter
	// CustomAction is an action to add or to force.
	CustomAction = guide.Custom
	// Form is a form with given values.
	Form = guide.Form
	// Step is one action of a login or a CustomAction.
	Step = guide.Step
	// Condition says on which pages something applies.
	Condition = guide.Condition
	// Override changes the identity of the widgets under a selector.
	Override = identity.Override
	// AlwaysRule must hold after every step.
	AlwaysRule = oracle.AlwaysRule
	// RelationRule compares the page before an action with the page after it.
	RelationRule = oracle.RelationRule
	// EventuallyRule must come to hold within a time.
	EventuallyRule = oracle.EventuallyRule
	// IgnoreRule drops known faults.
	IgnoreRule = oracle.IgnoreRule
)

// Progress is where a run stands.
type Progress = report.Progress
