# Copy this file beside the app's server.js, and install c8 there. Node saves V8's
# coverage twice a second, and c8 converts it.
target: http://127.0.0.1:{port}
start: >-
  PORT={port} NODE_V8_COVERAGE=.v8 node
  --import 'data:text/javascript,import v8 from "node:v8"; setInterval(v8.takeCoverage, 500).unref()'
  server.js
coverage:
  servers:
    - name: node
      # Rummage adds up the polls, so each converts only the files that are new.
      command: >-
        rm -rf .v8-poll && mkdir .v8-poll && find .v8 -name '*.json' -size +0 -exec mv {} .v8-poll \; &&
        node_modules/.bin/c8 report --temp-directory .v8-poll --reporter text-lcov
      every: 3s
