# Copy this file and coverage.php beside the app's index.php. It needs the pcov extension.
target: http://127.0.0.1:{port}
start: >-
  rm -f coverage-{port}.json; COVERAGE_FILE="$PWD/coverage-{port}.json"
  php -d pcov.enabled=1 -d pcov.directory="$PWD" -d auto_prepend_file="$PWD/coverage.php" -S 127.0.0.1:{port}
coverage:
  servers:
    - name: php
      url: /__coverage
      each-action: true
