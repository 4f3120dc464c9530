initial: A
final: Z
states:
  A: {submachine: inner}
  F: fork
  J: join
  P:
    regions:
      - {initial: B, states: {B: , H: deepHistory}}
      - {initial: C, states: [C]}
transitions:
  - A.out -> F
  - F -> B
  - F -> C
  - B -> J
  - C -> J: go [ok]
  - J -> Z
  - P ~> H: again
  - P: tick / count
machines:
  inner: {initial: X, states: {X: , out: exitPoint}, transitions: [X -> out]}
