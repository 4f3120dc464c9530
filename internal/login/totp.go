package login

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"github.com/rummage-test/rummage/internal/wait"
)

// codes makes an account's one-time codes, and never the same one twice.
type codes struct {
	secret  string
	options totp.ValidateOpts
	// fresh is when the code that was last used runs out.
	fresh time.Time
}

func parseTOTP(setting string) (*codes, error) {
	const usualPeriod = 30
	c := &codes{secret: setting, options: totp.ValidateOpts{Period: usualPeriod, Digits: otp.DigitsSix}}
	if key, err := otp.NewKeyFromURL(setting); err == nil && key.Secret() != "" {
		c.secret = key.Secret()
		c.options = totp.ValidateOpts{Period: uint(max(key.Period(), 1)), Digits: key.Digits(), Algorithm: key.Algorithm()}
	}
	// Apps show the secret in groups.
	c.secret = strings.NewReplacer(" ", "", "-", "").Replace(c.secret)
	if _, err := totp.GenerateCodeCustom(c.secret, time.Time{}, c.options); err != nil {
		return nil, errors.New("totp must be the base32 secret or the otpauth:// URL that the app shows when two-factor login is set up")
	}
	return c, nil
}

// next waits, if it must, for a code that is unused and will last until it is sent.
func (c *codes) next(ctx context.Context) (string, error) {
	period := time.Duration(c.options.Period) * time.Second
	end := func(t time.Time) time.Time {
		return time.Unix((t.Unix()/int64(c.options.Period)+1)*int64(c.options.Period), 0)
	}
	at := time.Now()
	if at.Before(c.fresh) || time.Until(end(at)) < period/15 {
		at = end(at)
	}
	if err := wait.For(ctx, time.Until(at)); err != nil {
		return "", err
	}
	c.fresh = end(at)
	return totp.GenerateCodeCustom(c.secret, at, c.options)
}
