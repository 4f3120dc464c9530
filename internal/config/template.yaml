# yaml-language-server: $schema=rummage.schema.json

## Only the target is needed. To use a setting, remove the "# " in front of it.
## Flags override this file, and ${NAME} is read from the environment.

target: TARGET

## Let Rummage start the app, and report the errors in its output. With {port} here
## and in the target, each worker gets an instance of its own.
# start: npm run dev

## Restore the app's data: a command, a URL, or a method and a path. Rummage does it
## before the run, and confirms findings on fresh data.
# reset: POST /test/reset

## Errors in these files are findings too.
# logs: [log/development.log]

# time: 2m
# workers: 4

## The run fails unless it reaches these routes.
# require: [/checkout, "/orders/:id"]

## Rummage finds the login form by itself.
# login:
#   user: tester@example.com
#   password: ${APP_PASSWORD}

## Rummage presses every button. A target beyond this machine needs your word that
## its data may be lost, and other hosts get writes only if you name them.
# disposable: true
# allow: [api.staging.example.com]
# rate: 10

# viewport: 390x844
# locale: de-DE

## Controls to leave alone. `rummage spy` shows a selector for each.
# filters:
#   - text: Delete everything
#   - selector: "#billing"
#   - url: /admin/*

## Values that cannot be guessed, by a field's label, name, id or selector.
# values:
#   Coupon: [SPRING10, WELCOME]

## Forms to send with exactly these values.
# forms:
#   - fields: {From: Oslo, To: Bergen}
#     submit: Search

## Actions to add, or to force whenever they apply.
# custom-actions:
#   - text: Skip the tour
#     forced: true

## Checks of your own, and faults to ignore.
# oracles:
#   patterns: ["(?i)translation missing"]
#   always:
#     - name: one heading
#       check: document.querySelectorAll("h1").length <= 1
#   ignore:
#     - message: chat widget
#       reason: third-party code

## States are told apart without help. To keep part of a page out of that:
# identity:
#   overrides:
#     - selector: .recommendations
#       ignore: true
