# Copy this file beside the app's server.js, and install c8 there. Node saves what
# has run once a second, and c8 merges all of that. For a long run, save less often.
target: http://127.0.0.1:3000
start: >-
  rm -rf .v8; PORT=3000 NODE_V8_COVERAGE=.v8 node
  --import 'data:text/javascript,import v8 from "node:v8"; setInterval(v8.takeCoverage, 1000).unref()'
  server.js
coverage:
  servers:
    - name: node
      command: node_modules/.bin/c8 report --temp-directory .v8 --reporter text-lcov
      every: 3s
