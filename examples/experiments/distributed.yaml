# The distributed paper's main experiment (its section 4.7): 1 to 6 workers share
# one model of one stateful app, which is started afresh for each trial.
# A shortened form:
#   rummage compare distributed.yaml --repetitions 6 --time 7s
#
# The paper's apps are Java servers. This file uses the built-in shop, so that it
# runs anywhere, and has it take 200 ms for a page. For an app of your own, change
# target and start, add reset, and take the # from the lines below.
target: http://127.0.0.1:7867
start: rummage demo --serve --no-faults --latency 200ms --port 7867
strategy: shared-nd
time: 30m
offline: true
oracles:
  off: all
# store: postgres://localhost/rummage
coverage:
  client: true
  # jacoco: localhost:6300
  # classes: [webapp/WEB-INF/classes]
  # processes: {database: postgres}

compare:
  factors:
    workers: [1, 2, 3, 4, 5, 6]
  repetitions: 30
  checkpoints: [360s, 480s, 600s]
  measures: [browser_lines, states, transitions] # or java_instructions, java_branches
