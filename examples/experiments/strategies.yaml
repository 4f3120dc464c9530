# The coverage paper's experiment on SwingSet2, from Debian's openjdk-17-demo.
# A shortened form, with the fewest repetitions that can show a significant difference:
#   rummage compare strategies.yaml --repetitions 5 --sequences 1 --sequence-actions 80
command: [java, -jar, /usr/share/doc/openjdk-17-jre-headless/demo/jfc/SwingSet2/SwingSet2.jar]
workers: 1
sequences: 10
sequence-actions: 300
identity:
  properties: [path, role, text] # the paper's table 3: Path, ControlType and Title
oracles:
  off: all
coverage:
  client: true

compare:
  factors:
    strategy: [random, qlearning, newfirst, unvisited]
  repetitions: 30
  checkpoints: [300, 1500]
