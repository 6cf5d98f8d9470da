// The high-order transition parser on a Universal Proposition Bank, by default the English one.
(import 'lib/transition.libsonnet')(
  train='up-1.0/UP_English-EWT/en_ewt-up-train.conllu',
  dev='up-1.0/UP_English-EWT/en_ewt-up-dev.conllu',
)
