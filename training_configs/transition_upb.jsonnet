// The high-order transition parser on the English Universal Proposition Bank.
(import 'lib/transition.libsonnet')(
  train='up-1.0/UP_English-EWT/en_ewt-up-train.conllu',
  dev='up-1.0/UP_English-EWT/en_ewt-up-dev.conllu',
) + { settings+: { tags: ['tags', 'universal_tags'] } }
