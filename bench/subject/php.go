package subject

import (
	"context"
	_ "embed" // for the scripts
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rummage-test/rummage/bench/sandbox"
	"github.com/rummage-test/rummage/bench/supply"
)

var (
	//go:embed count.php
	countScript []byte
	//go:embed dokuwiki.sh
	dokuWikiSetup string
	//go:embed phpliteadmin.sh
	phpLiteAdminSetup string
	//go:embed shaarli.sh
	shaarliSetup string
)

func fetchDokuWiki() (string, error) {
	return supply.Debian("dokuwiki", "libjs-jquery", "libjs-jquery-ui", "libjs-jquery-cookie",
		"php-geshi", "php-phpseclib", "libphp-simplepie", "php-random-compat")
}

func startDokuWiki(ctx context.Context, c *Copy, packages string) error {
	return c.startPHP(ctx, dokuWikiSetup, packages, "doku.php")
}

func startDokuWikiAdmin(ctx context.Context, c *Copy, packages string) error {
	if err := startDokuWiki(ctx, c, packages); err != nil {
		return err
	}
	return c.logIn(ctx, c.URL, url.Values{"do": {"login"}, "u": {User}, "p": {Password}, "r": {"1"}}, "DW")
}

func fetchPHPLiteAdmin() (string, error) { return supply.Debian("phpliteadmin", "libjs-codemirror") }

func startPHPLiteAdmin(ctx context.Context, c *Copy, packages string) error {
	if err := c.startPHP(ctx, phpLiteAdminSetup, packages, "phpliteadmin.php"); err != nil {
		return err
	}
	return c.logIn(ctx, c.URL, url.Values{"login": {"true"}, "password": {Password}, "remember": {"yes"}}, "pla")
}

func fetchShaarli() (string, error) {
	return supply.Debian("shaarli", "fonts-fork-awesome", "php-arthurhoaro-web-thumbnailer", "php-gettext-languages", "php-klogger",
		"php-malkusch-lock", "php-netscape-bookmark-parser", "php-nikic-fast-route", "php-oscarotero-gettext", "php-parsedown",
		"php-parsedown-extra", "php-pimple", "php-psr-container", "php-psr-http-message", "php-psr-log", "php-pubsubhubbub-publisher",
		"php-slim", "php-text-template")
}

func startShaarli(ctx context.Context, c *Copy, packages string) error {
	if err := c.startPHP(ctx, shaarliSetup, packages, ""); err != nil {
		return err
	}
	return c.logIn(ctx, c.URL+"login", url.Values{"login": {User}, "password": {Password}, "longlastingsession": {"on"}}, "shaarli_")
}

// startPHP runs a set-up script, and serves the folder "app" that it makes.
func (c *Copy) startPHP(ctx context.Context, setup, packages, page string) error {
	app := filepath.Join(c.dir, "app")
	c.Log = filepath.Join(c.dir, "php.log")
	if err := errors.Join(
		supply.Run(c.dir, "sh", "-ec", setup, "sh", packages),
		os.Mkdir(filepath.Join(c.dir, "seen"), 0o755),
		os.WriteFile(filepath.Join(c.dir, "count.php"), countScript, 0o644),
		os.WriteFile(c.Log, nil, 0o644),
	); err != nil {
		return err
	}
	args := []string{"php", "-S", "127.0.0.1:" + sandbox.Port, "-t", app}
	for _, setting := range []string{
		"opcache.enable_cli=1", "opcache.optimization_level=0", // The optimiser would remove lines.
		"opcache.revalidate_freq=0", "opcache.file_update_protection=0",
		"pcov.enabled=1", "pcov.directory=" + app, `pcov.exclude="~/app/(vendor|conf|data)/|/lang(uages)?/|/conf/~"`,
		"auto_prepend_file=" + filepath.Join(c.dir, "count.php"),
		"display_errors=0", "log_errors=1", "error_log=" + c.Log,
		"session.save_path=" + c.dir, "sendmail_path=/bin/true", "allow_url_fopen=0",
		"include_path=.:" + filepath.Join(packages, "usr/share/php"),
	} {
		args = append(args, "-d", setting)
	}
	coverage, read := Coverage{Root: app}, 0
	c.Coverage = func() (Coverage, error) {
		log, err := os.ReadFile(filepath.Join(c.dir, "lines.log"))
		if errors.Is(err, fs.ErrNotExist) {
			err = errors.New("PHP counted no lines: install its pcov extension")
		}
		read += coverage.addLineLog(string(log[min(read, len(log)):]))
		return coverage, err
	}
	return c.spawn(ctx, page, []string{"PHP_CLI_SERVER_WORKERS=4"}, args...)
}

// addLineLog reads what count.php wrote, and returns the length of its whole entries.
func (c *Coverage) addLineLog(log string) int {
	for entry := range strings.Lines(log) {
		fields := strings.Split(entry, "\t")
		if len(fields) != 4 || !strings.HasSuffix(entry, "\n") {
			continue // It is being written.
		}
		micros, _ := strconv.ParseInt(fields[0], 10, 64)
		file := strings.TrimPrefix(fields[1], c.Root+"/")
		for i, ran := range []time.Time{time.UnixMicro(micros), {}} {
			for number := range strings.FieldsSeq(fields[2+i]) {
				if line, err := strconv.Atoi(number); err == nil {
					c.note(file, line, ran)
				}
			}
		}
	}
	return strings.LastIndexByte(log, '\n') + 1
}
