// The Italian Universal Proposition Bank, version 1.0.
(import '../lib/transition.libsonnet')(
  train='up-1.0/UP_Italian/it-up-train.conllu',
  dev='up-1.0/UP_Italian/it-up-dev.conllu',
) + { settings+: { language: 'it' } }
