// The German Universal Proposition Bank, version 1.0.
(import '../lib/transition.libsonnet')(
  train='up-1.0/UP_German/de-up-train.conllu',
  dev='up-1.0/UP_German/de-up-dev.conllu',
) + { settings+: { language: 'de' } }
