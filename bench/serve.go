package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

func init() {
	register(suite{
		name: "serve", about: "a fresh copy of one app to use by hand, until Ctrl-C or for -seconds",
		apps: "dokuwiki", run: serve, byHand: true,
	})
}

func serve(ctx context.Context, b *bench) error {
	if len(b.apps) != 1 {
		return errors.New("name one app with -apps")
	}
	fresh, err := b.apps[0].Start(ctx)
	if err != nil {
		return err
	}
	defer fresh.Close()
	fmt.Print(fresh.URL)
	for _, cookie := range fresh.Cookies {
		fmt.Printf(" --cookie %s", cookie)
	}
	fmt.Printf("\nserver.log and uncovered.txt in %s follow the count of lines.\n", b.out)
	if b.time > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, b.time)
		defer cancel()
	}
	for shown := -1; ctx.Err() == nil; time.Sleep(time.Second) {
		coverage, err := fresh.Coverage()
		if err != nil {
			return err
		}
		if lines := len(coverage.Times()); lines != shown {
			shown = lines
			fmt.Println(lines, "lines")
			if _, err := keep(fresh, b.out); err != nil {
				return err
			}
		}
	}
	return nil
}
