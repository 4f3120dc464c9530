# Copy this file and coverage.go into the app's main package.
target: http://127.0.0.1:{port}
start: PORT={port} go run -tags coverage -cover -covermode=atomic .
coverage:
  servers:
    - name: go
      url: /debug/coverage
